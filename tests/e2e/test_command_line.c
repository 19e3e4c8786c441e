/* The parser, and all that is printed from the commands' descriptions. */
#include "sim/cli/commands.h"
#include "tests/support/support.h"

Test(command_line, mistakes_are_named_with_their_cure) {
    static const char *const cases[][2] = {
        {"", "no command was given"},
        {"rnu", "did you mean 'run'?"},
        {"--trace x", "a command must come first"},
        {"run --jobs-cvs x", "did you mean '--jobs-csv'?"},
        {"run --db", "--db needs a value"},
        {"run --db --json", "--db needs a value"},
        {"run --db=", "--db needs a value"},
        {"run --json=yes", "--json takes no value"},
        {"run --seed 1 --seed=2", "--seed is given twice"},
        {"run a b", "'b' is one argument too many"},
        {"explain", "explain needs"},
        {"run -- --json", "--json"},
        {"run \"$(printf -- '--\\033[2J')\"", "'--\\x1b[2J'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran = shell("gpuqsim %s", cases[i][0]);
        assert_refused(ran, cases[i][1]);
        cr_assert_str_empty(ran.out);
    }
}

Test(command_line, the_version_is_one_line) {
    cr_assert_str_eq(shell("gpuqsim --version").out, "gpuqsim " GPUQSIM_VERSION "\n");
}

Test(command_line, every_command_has_help_with_an_example_that_parses) {
    const char *overview = shell("gpuqsim --help").out;
    const Command *command;
    for (size_t i = 0; (command = commands_at(i)); i++) {
        const Ran ran = shell("gpuqsim %s --help", command->name);
        cr_assert(ran.status == 0);
        assert_contains(ran.out, command->example);
        assert_contains(overview, command->example);
        g_auto(GStrv) words = NULL;
        g_autoptr(GError) error = NULL;
        cr_assert(g_shell_parse_argv(command->example, NULL, &words, NULL) &&
                  g_str_equal(words[1], command->name));
        g_autoptr(Args) args = args_parse(command, (const char *const *)words + 2, &error);
        cr_assert(args, "%s: %s", command->example, error->message);
    }
}

Test(command_line, the_manual_page_has_every_flag) {
    g_autoptr(GString) page = g_string_new(shell("gpuqsim help --man").out);
    cr_assert(g_str_has_prefix(page->str, ".TH GPUQSIM 1 "));
    g_string_replace(page, "\\-", "-", 0);
    for (size_t i = 0; commands_at(i); i++)
        for (size_t j = 0; command_flag(commands_at(i), j); j++) {
            g_autofree char *entry = g_strconcat("\n.B \\&", command_flag(commands_at(i), j)->name, NULL);
            assert_contains(page->str, entry);
        }
}

Test(command_line, the_docs_page_is_what_help_prints) {
    const char *page = scratch_read(SOURCE_DIR "/docs/commands.md");
    cr_assert(g_str_equal(shell("gpuqsim help --markdown").out, page),
              "run: gpuqsim help --markdown > docs/commands.md");
}

static const char *complete(const char *words) {
    return shell("gpuqsim help --completion > c.bash; bash -c '. ./c.bash; COMP_WORDS=(gpuqsim %s);"
                 "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpuqsim; echo \"${COMPREPLY[@]}\"'",
                 words)
        .out;
}

Test(command_line, bash_completes_commands_flags_and_files) {
    scratch_file("my jobs.csv", "");
    cr_assert_str_eq(complete("ru"), "run\n");
    cr_assert_str_eq(complete("run --j"), "--json --jobs-csv\n");
    cr_assert_str_eq(complete("run --trace my"), "my jobs.csv\n");
    cr_assert_str_eq(complete("run --seed my"), "\n");
}
