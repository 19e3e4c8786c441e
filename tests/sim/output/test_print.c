#include "sim/output/print.h"
#include "tests/support/support.h"

#include <criterion/redirect.h>

Test(print, what_would_act_on_a_terminal_is_spelled_out) {
    g_autofree char *text = text_visible("é\033[2J\r\n\x7f\xc2\x9b\xff\xe2\x80\xae.");
    cr_assert_str_eq(text, "é\\x1b[2J\\x0d\\x0a\\x7f\\u009b\\xff\\u202e.");
}

Test(print, columns_line_up_by_the_width_of_their_characters, .init = cr_redirect_stdout) {
    g_autoptr(Table) table = table_new("lrl");
    const char *cells[] = {"日本", "1", "", "é\n", "200", "x"};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        table_cell(table, "%s", cells[i]);
    table_print(table, 1);
    fflush(stdout);
    cr_assert_stdout_eq_str(" 日本     1\n é\\x0a  200  x\n");
}

Test(print, words_wrap_under_their_indent, .init = cr_redirect_stdout) {
    print_wrapped("one two three unbreakable x", 3, 10);
    fflush(stdout);
    cr_assert_stdout_eq_str("one two\n   three\n   unbreakable\n   x\n");
}
