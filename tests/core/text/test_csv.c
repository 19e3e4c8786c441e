#include "core/base/limits.h"
#include "core/text/csv.h"
#include "tests/support/support.h"

/* Each row as "line:cell/cell ", and then any error. Free it with g_free. */
static char *rows_of(const char *path) {
    static const char *const known[] = {"a", "b", NULL};
    GString *out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = source_open(path, &error);
    g_autoptr(Csv) csv = source ? csv_open(source, known, &error) : NULL;
    for (const Slice *cells; csv && (cells = csv_row(csv, &error));)
        g_string_append_printf(out, "%d:%s/%s ", (int)csv_where(csv).line, cells[csv_column(csv, "a")].text,
                               cells[csv_column(csv, "b")].text);
    return g_string_free(g_string_append(out, error ? error->message : ""), false);
}

static void assert_rows(const char *text, const char *wanted) {
    g_autofree char *rows = rows_of(scratch_file("t.csv", text));
    cr_assert_str_eq(rows, wanted);
}

static void assert_fault(const char *path, const char *part) {
    g_autofree char *rows = rows_of(path);
    assert_contains(rows, part);
}

Test(csv, separators_and_line_ends) {
    const char *const files[] = {"a,b\n1,2\n",      "a;b\r\n1;2",
                                 "A\tB\r1\t2\r",    "\xef\xbb\xbf\"b\",\"a\"\n\"2\",\"1\"\n",
                                 "a|#b\n1|#2\n",    " a | b \n 1\u00a0| 2 \n",
                                 "a,b,,\n1,2\n",    "a,b\n1,2,,\n",
                                 "a, b\n1, \"2\"\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_rows(files[i], "2:1/2 ");
}

Test(csv, what_is_no_row_is_passed_over) {
    assert_rows("Report on \"a\n\na,b\n\n1,2\n,\n# note\na,b\n#3,4\n", "5:1/2 9:#3/4 ");
}

Test(csv, quotes) {
    assert_rows("a,b\n\"x,y\",\"\"\n\"say \"\"hi\"\"\",\"two\nlines\"\n5\" disk,z\n",
                "2:x,y/ 3:say \"hi\"/two\nlines 5:5\" disk/z ");
}

Test(csv, faults_have_a_line_and_a_cause) {
    assert_fault(scratch_file("t.csv", "a,b\n1,2\n1,2,3\n"),
                 "t.csv:3: the row has 3 cells, but the header has 2");
    assert_fault(scratch_file("t.csv", "a,b\n1"), "t.csv:2: the row has 1 cell,");
    assert_fault(scratch_file("t.csv", "a,b\n1,\"2\n3,4\n"),
                 "t.csv:2: a quote that opens in this row is not closed");
    assert_fault(scratch_file("t.csv", "1,2\n"), "t.csv:1: found no header");
    assert_fault(scratch_file("t.csv", "\n"), "t.csv:1: the file is empty");
    assert_fault(scratch_path("absent.csv"), "absent.csv: No such file");
    shell("printf '\\377\\376a\\0,\\0b\\0' > wide.csv");
    assert_fault(scratch_path("wide.csv"), "not UTF-8 text");
    shell("{ echo a,b; head -c %d /dev/zero | tr '\\0' x; } > long.csv", MAX_LINE_BYTES + 1);
    assert_fault(scratch_path("long.csv"), "long.csv:2: the line is longer than the limit");
}

Test(csv, gzip_is_read_across_buffers_and_refused_if_cut_off) {
    shell("{ echo a,b; seq 60000 | sed 's/$/,x/'; } | gzip > t.gz; head -c -4 t.gz > cut.gz");
    g_autofree char *rows = rows_of(scratch_path("t.gz"));
    cr_assert(g_str_has_suffix(rows, " 60000:59999/x 60001:60000/x "));
    assert_fault(scratch_path("cut.gz"), "cut.gz: the gzip file is cut off");
}

Test(csv, text_stays_text_in_a_spreadsheet) {
    const char *const cases[][2] = {{"plain", "plain"},
                                    {"2*n-0", "2*n-0"},
                                    {"-1.5", "-1.5"},
                                    {"", ""},
                                    {"a,\"b\"", "\"a,\"\"b\"\"\""},
                                    {"=1+1", "'=1+1"},
                                    {"-n 2", "'-n 2"},
                                    {"@x,y", "\"'@x,y\""},
                                    {"'=x", "''=x"},
                                    {"'tis", "'tis"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) cell = g_string_new(NULL);
        csv_append_text(cell, cases[i][0]);
        cr_assert_str_eq(cell->str, cases[i][1]);
        if (*cell->str != '"')
            cr_assert_str_eq(csv_unescape((Slice){cell->str, cell->len}).text, cases[i][0]);
    }
}

Test(notation, numbers_are_read_by_the_file_s_clues) {
    const struct {
        bool semicolons;
        const char *clue, *cell, *wanted; /* NULL if it is ambiguous */
    } cases[] = {
        {false, "", "1,5", "1.5"},       {false, "", "1.234", "1.234"},       {false, "", "1,234", NULL},
        {false, "0.5", "1,234", "1234"}, {false, "0,5", "1,234", "1.234"},    {false, "0,5", "1.234", NULL},
        {true, "", "1,234", "1.234"},    {true, "", "1.234", NULL},           {true, "0,5", "1.234", "1234"},
        {true, "", "1.234,5", "1234.5"}, {false, "", "1,234,567", "1234567"}, {true, "", "1 234", "1234"},
        {true, "", "62,5G", "62.5G"},    {false, "", "1,2,3", "1,2,3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Notation notation = {.semicolons = cases[i].semicolons};
        notation_learn(&notation, cases[i].clue);
        g_autofree char *cell = g_strdup(cases[i].cell);
        cr_assert_eq(notation_normalize(&notation, cell, NULL), cases[i].wanted != NULL, "case %zu", i);
        cr_assert_str_eq(cell, cases[i].wanted ? cases[i].wanted : cases[i].cell);
    }
}
