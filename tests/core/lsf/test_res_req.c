#include "tests/support/support.h"

#include "core/lsf/res_req.h"

static const Dialect extended = {SYNTAX_EXTEND, 1024, LEVEL_JOB};

/* The requirement over a lower level's, as it is printed; or else the error. */
static char *reprinted(const char *text, const char *lower) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    ResReq req, low;
    if (!res_req_parse(arena, text, extended, &req, &error) ||
        !res_req_parse(arena, lower, extended, &low, &error) || !res_req_merge(arena, &req, &low, &error))
        return g_strdup(error->message);
    GString *printed = g_string_new(NULL);
    res_req_print(&req, printed);
    return g_string_free(printed, false);
}

Test(res_req, prints_one_spelling_that_reads_back) {
    static const char *const cases[][2] = {
        {"", ""},
        {"gpuhost", "select[gpuhost]"},
        {"a||b span[hosts=1]", "select[a || b] span[hosts=1]"},
        {"select[ ((( rhel7) && type == any))] order[r15s:-pg]",
         "select[rhel7 && type==any] order[r15s:-pg]"},
        {"select[(a||b)&&!(c=1)] select[mem>64G]", "select[(a || b) && !(c==1) && mem>64G]"},
        {"select[maxmem-mem>2*(1+3)]", "select[maxmem - mem>2 * (1 + 3)]"},
        {"select[hname!=mem-1&&zone==us-east-1&&nvidia.com/gpu]",
         "select[hname!=mem-1 && zone==us-east-1 && nvidia.com/gpu]"},
        {"select[defined(rack) && os=='a b']", "select[defined(rack) && os=='a b']"},
        {"span[ptile=2] rusage[mem=1G/task, lic=0.5]", "rusage[lic=0.5:mem=1024M/task] span[ptile=2]"},
        {"rusage[mem=(50 70 10):duration=(10 5):decay=0]",
         "rusage[mem=(50M 70M 10M):duration=(600s 300s 0s):decay=(0 0 0)]"},
        {"rusage[a=1,b=2:c=3:duration=1h:decay=1]",
         "rusage[a=1,b=2:duration=3600s:decay=1,c=3:duration=3600s:decay=1]"},
        {"cu[]", "cu[pref=config]"},
        {"cu[excl:maxcus=2:type=rack]", "cu[type=rack:pref=config:maxcus=2:excl]"},
        {"rusage[ngpus_physical=2.00/host:gmodel=K80#12G] span[gtile=!]",
         "rusage[ngpus_physical=2/host:gmodel=K80-12G] span[gtile='!']"},
        {"span[ptile='!'] same[rack:model]", "span[ptile='!'] same[rack:model]"},
        {"span[stripe]", "span[stripe]"},
        {"span[hosts=-1]", "span[hosts=-1]"},
        {"affinity[thread*2]", "affinity[thread(2)]"},
        {"affinity[core(2,same=socket)*3:membind=localonly:distribute=pack(1)]", "affinity[core(6)]"},
        {"rusage[a=1||b=2] span[block=4]", "{rusage[a=1] span[block=4]} || {rusage[b=2] span[block=4]}"},
        {"1*{big} + {span[ptile=1]} same[rack]", "1*{select[big] same[rack]} + {span[ptile=1] same[rack]}"},
        {"{2*{a} + 3*{b}} || {c}@10", "2*{select[a]} + 3*{select[b]} || {select[c]}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *got = reprinted(cases[i][0], ""), *again = reprinted(got, "");
        cr_assert_str_eq(got, cases[i][1]);
        cr_assert_str_eq(again, got);
    }
}

Test(res_req, an_error_points_at_the_faulty_part) {
    static const char *const cases[][2] = {
        {"select[mem>]", "expected a name or a number at \"]\""},
        {"select[(a]", "expected ) at \"]\""},
        {"select[a", "expected ] at the end"},
        {"select[os=='x]", "the quote to be closed"},
        {"rusge[mem=1]", "did you mean rusage[]?"},
        {"span[hosts=1] stray", "expected a section such as rusage[...] at \"stray\""},
        {"span[hosts=2]", "expected hosts=1 or hosts=-1 at \"2]\""},
        {"span[ptile=0]", "expected a count from 1 at \"0]\""},
        {"span[ptile=x]", "expected a count from 1, or '!' at \"x]\""},
        {"span[hosts=1:ptile=2]", "only one of"},
        {"rusage[mem=-1]", "mem=-1: it must be an amount"},
        {"rusage[mem]", "expected = at \"]\""},
        {"rusage[ngpus_physical=0.5]", "whole number of GPUs"},
        {"rusage[ngpus_physical=1:mode=shared]", "mode cannot be written in rusage[]"},
        {"rusage[ngpus_excl_p=1]", "ngpus_excl_p cannot be used with LSB_GPU_NEW_SYNTAX"},
        {"affinity[die(1)]", "at \"die(1)]\""},
        {"{a} + 2*{b}", "on every term but the last"},
        {"0*{a}", "a count of tasks from 1"},
        {"{a}}", "expected nothing more at \"}\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *got = reprinted(cases[i][0], "");
        assert_contains(got, cases[i][1]);
    }
}

Test(res_req, levels_merge_by_section) {
    static const char *const cases[][3] = {
        {"rusage[mem=100]", "rusage[mem=200:lic=1]", "rusage[lic=1:mem=100M]"},
        {"a order[mem] span[hosts=-1]", "b order[slots] span[ptile=8]",
         "select[a && b] order[mem] span[hosts=-1]"},
        {"same[rack]", "same[zone] span[ptile=8] affinity[core(1)]",
         "span[ptile=8] same[zone:rack] affinity[core(1)]"},
        {"1*{a} + 2*{b}", "c", "1*{select[a && c]} + 2*{select[b && c]}"},
        {"a", "1*{b} + 2*{c}", "select[a]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *got = reprinted(cases[i][0], cases[i][1]);
        cr_assert_str_eq(got, cases[i][2]);
    }
}

Test(res_req, input_past_a_limit_is_told_from_a_fault) {
    static const char *const repeated[] = {"(",     "!", "a&&", "{", "{a}||", "1*{a}+", "rusage[a=1||b=1]",
                                           "span[]"};
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int j = 0; j < 50000; j++)
            g_string_append(text, repeated[i]);
        g_autoptr(GError) error = NULL;
        cr_assert_not(res_req_check(text->str, SYNTAX_EXTEND, &error));
        cr_assert(error_is_past_limit(error), "%s: %s", repeated[i], error->message);
    }
    g_autoptr(GError) error = NULL;
    cr_assert_not(res_req_check("select[", SYNTAX_EXTEND, &error));
    cr_assert_not(error_is_past_limit(error));
}
