#include "tests/support/support.h"

#include "core/base/parse.h"
#include "core/lsf/bsub.h"
#include "core/lsf/shell_words.h"

static Arena *arena;

static void setup(void) {
    arena = arena_new();
}

static void teardown(void) {
    arena_free(arena);
}

TestSuite(bsub, .init = setup, .fini = teardown);

static Bsub parsed(const char *line) {
    Bsub bsub;
    g_autoptr(GError) error = NULL;
    cr_assert(bsub_parse(arena, line, &bsub, &error), "%s: %s", line, error ? error->message : "");
    return bsub;
}

Test(bsub, reads_each_option) {
    const Bsub bsub =
        parsed("bsub -n2,8 -q 'a b' -app ompi -gpu\"num=2\" -R one -Rspan[hosts=1] -W 1:30/hostA -We 90 "
               "-M8G! -m 'h1+2 others' -x -J job -P pr -sp 7 -U u1#0 -w 'done(1)' -o out -N ./run -n 9");
    cr_assert(bsub.min_tasks == 2 && bsub.max_tasks == 8 && bsub.exclusive && bsub.priority == 7);
    cr_assert(bsub.limit == 90 * MINUTE && bsub.estimate == 90 * MINUTE);
    const char *const texts[][2] = {{bsub.queues, "a b"},
                                    {bsub.app, "ompi"},
                                    {bsub.gpu, "num=2"},
                                    {bsub.res_reqs->text, "one"},
                                    {bsub.res_reqs->next->text, "span[hosts=1]"},
                                    {bsub.hosts, "h1+2 others"},
                                    {bsub.name, "job"},
                                    {bsub.project, "pr"},
                                    {bsub.reservation, "u1#0"},
                                    {bsub.dependency, "done(1)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_str_eq(texts[i][0], texts[i][1]);
    cr_assert_null(bsub.unmodelled);
}

Test(bsub, reads_the_directives_of_a_script) {
    const Bsub bsub = parsed("#!/bin/sh\r\n#BSUB -n 4\t# it's four\r\n##BSUB -x\n#BSUB -E check -H\n");
    cr_assert(bsub.min_tasks == 4 && bsub.max_tasks == 4 && !bsub.exclusive);
    cr_assert_str_eq(bsub.unmodelled->text, "-E");
    cr_assert_str_eq(bsub.unmodelled->next->text, "-H");
    cr_assert_eq(parsed("##BSUB -n 4").min_tasks, 0);
}

Test(bsub, reads_an_array) {
    const Bsub bsub = parsed("-J 'prep[15,1-6:2]%3'");
    cr_assert_str_eq(bsub.name, "prep");
    cr_assert(bsub.array.count == 4 && bsub.array.most_running == 3);
    cr_assert_arr_eq(bsub.array.indexes, ((uint32_t[]){1, 3, 5, 15}), 4 * sizeof(uint32_t));
}

Test(bsub, says_what_is_wrong) {
    static const char *const cases[][2] = {
        {"-n", "-n needs a count"},
        {"-n 0", "-n 0: it must be"},
        {"-n 4,2", "-n 4,2: it must be"},
        {"-W 1:00:00", "-W 1:00:00: it must be [hours:]minutes"},
        {"-W 99999999999999999999", "it must be [hours:]minutes"},
        {"-gpus 2", "bsub has no option -gpus"},
        {"num=2", "must start with an option"},
        {"-n 2 –gpu -", "typographic dash"},
        {"-queue a", "bsub has no option -queue"},
        {"-gpu “num=1”", "typographic quotes"},
        {"-R 'select[a]", "quote in the bsub line is not closed"},
        {"-R select[a] rusage[mem=1]", "rusage[mem=1] follows no option"},
        {"-J a[0-3]", "-J a[0-3]: it must be"},
        {"-J a[1-3,2]", "no index twice"},
        {"-J a[1-9999999999]", "the size of an array is past the limit of 1000000"},
        {"-b 25:00", "-b 25:00: it must be"},
        {"-b 2:30:10:00", "-b 2:30:10:00: it must be"},
        {"-M lots", "-M lots: it must be a size"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_not(bsub_parse(arena, cases[i][0], &(Bsub){0}, &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(bsub, a_begin_time_is_the_next_one) {
    static const char *const cases[][2] = {
        {"-b 20:00", "2026-03-04T20:00:00"},        {"-b 5:00", "2026-03-05T05:00:00"},
        {"-b 10:30", "2026-03-04T10:30:20"},        {"-b 1:0:0", "2026-04-01T00:00:00"},
        {"-b 2:29:12:00", "2028-02-29T12:00:00"},   {"-b 2027:1:2:3:04", "2027-01-02T03:04:00"},
        {"-b 2020:1:1:0:0", "2026-03-04T10:30:20"},
    };
    Time submit;
    cr_assert(parse_date("2026-03-04T10:30:20", &submit));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const BeginTime begin = parsed(cases[i][0]).begin;
        const Text next = format_date(begin_time_next(&begin, submit));
        cr_assert_str_eq(next.text, cases[i][1]);
    }
}

static void assert_words(const char *line, const char *joined) {
    g_autoptr(Arena) arena = arena_new();
    char **words = shell_words_split(arena, (char *)arena_text(arena, line));
    g_autofree char *got = words ? g_strjoinv("|", words) : g_strdup("(open)");
    cr_assert_str_eq(got, joined, "%s gives %s", line, got);
}

Test(shell_words, are_split_as_a_shell_would) {
    assert_words(" a  'b \"c\\' \"d 'e' \\\" \\x\"f\\ g '' ", "a|b \"c\\|d 'e' \" \\xf g|");
    assert_words("a#b # it's\nc \\\n d\\\ne #", "a#b|c|de");
    assert_words("a 'b", "(open)");
    assert_words("a \"b\\\"", "(open)");
    assert_words("a\\", "(open)");
}
