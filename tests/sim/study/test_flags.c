/* The small languages of --vary, --goal and --metric. */
#include "sim/study/axis.h"
#include "sim/study/baseline.h"
#include "sim/study/goal.h"
#include "tests/support/support.h"

#include <math.h>

/* `expected` has the assignments, with "|" between them. */
static void assert_values(const Axis *axis, const char *expected) {
    g_autoptr(GString) all = g_string_new("");
    for (uint64_t i = 0; i < axis->count; i++) {
        g_autofree char *assignment = axis_assignment(axis, i);
        g_string_append_printf(all, "%s%s", i ? "|" : "", assignment);
    }
    cr_assert_str_eq(all->str, expected);
}

Test(axis, takes_lists_and_ranges) {
    static const char *const cases[][2] = {
        {"k=a,b", "k=a|k=b"},
        {" k = a , b ", "k=a|k=b"},
        {"k=1..3", "k=1|k=2|k=3"},
        {"k=5..5", "k=5"},
        {"k=-1..1", "k=-1|k=0|k=1"},
        {"k=8..20:5", "k=8|k=13|k=18"},
        {"k=1..1.3:0.1", "k=1|k=1.1|k=1.2|k=1.3"},
        {"k=30m..1h:15m", "k=1800|k=2700|k=3600"},
        {"k=../a.csv,../b.csv", "k=../a.csv|k=../b.csv"},
        {"k=[\"mps=no\", \"mps=yes,share\"]", "k=\"mps=no\"|k=\"mps=yes,share\""},
        {"k=[[a], {b: 'say \"c\"'}]", "k=[\"a\"]|k={\"b\": \"say \\\"c\\\"\"}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Axis) axis = axis_parse(cases[i][0], NULL);
        cr_assert(axis, "%s", cases[i][0]);
        assert_values(axis, cases[i][1]);
    }
}

Test(axis, refuses_what_it_would_have_to_guess) {
    static const char *const cases[][2] = {
        {"k", "is not KEY="},         {"=1", "is not KEY="},         {"k=", "no values"},
        {"k=[]", "no values"},        {"k=a,,b", "is empty"},        {"k=9..3", "is empty"},
        {"k=1..4:0", "above 0"},      {"k=1..x", "no number"},       {"k=1..1.5", "needs a step"},
        {"k=1h..2h", "needs a step"}, {"k=0..1:0.0001", "decimals"}, {"k=1..1e30", "too large"},
        {"k=[a, b", "--vary"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert(!axis_parse(cases[i][0], &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(axis, sorts_numbers_as_numbers) {
    g_autoptr(Axis) axis = axis_parse("k=16,4,100,4", NULL);
    cr_assert(axis_sort(axis, NULL));
    assert_values(axis, "k=4|k=16|k=100");
    g_autoptr(Axis) words = axis_parse("k=4,pack", NULL);
    cr_assert(!axis_sort(words, NULL));
}

Test(goal, reads_its_limit_in_the_metrics_unit) {
    static const struct {
        const char *text;
        double met, failed;
    } cases[] = {
        {"wait_s.p95<=1h", 3600, 3600.5},       {"wait_s.max < 90", 89.9, 90},
        {"gpu.utilization>=80%", 0.8, 0.79},    {"gpu.utilization > 0.8", 0.81, 0.8},
        {"cost.per_year<=$1000", 1000, 1000.5}, {"by_user.j.doe.wait_s.p50<=0", 0, NAN},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Goal goal;
        cr_assert(goal_parse(cases[i].text, arena, &goal, NULL), "%s", cases[i].text);
        cr_assert(goal_met(&goal, cases[i].met) && !goal_met(&goal, cases[i].failed), "%s", cases[i].text);
    }
}

Test(goal, names_the_cause_when_it_does_not_parse) {
    static const char *const cases[][2] = {
        {"wait_s.p95", "in quotes"},
        {"wait_s.p95=1h", "one of <="},
        {"wait.p95<=1h", "\"wait_s.p95\"?"},
        {"by_queue.train.wait.p95<=1h", "\"by_queue.train.wait_s.p95\"?"},
        {"wait_s.p95<=soon", "such as 90m"},
        {"slowdown.mean<=1h", "no value of"},
        {"gpu.utilization>=80", "as 80%"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert(!goal_parse(cases[i][0], arena, &(Goal){0}, &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(metric, prints_in_its_unit) {
    cr_assert_str_eq(metric_format("wait_s.p95", 4320).text, "1h 12m");
    cr_assert_str_eq(metric_format("wait_s.mean", 0.25).text, "0.25s");
    cr_assert_str_eq(metric_format("gpu.utilization", 0.8214).text, "82.1%");
    cr_assert_str_eq(metric_format("pools.gpu.cost", 1200.4).text, "$1,200");
    cr_assert_str_eq(metric_format("idle_gpu_s.policy", 9000).text, "2.5 GPU-h");
    cr_assert_str_eq(metric_format("cost.total", NAN).text, "-");
    cr_assert_str_eq(metric_format_change("gpu.utilization", -0.003).text, "-0.3 pt");
    cr_assert_str_eq(metric_format_change("jobs.unfinished", 2).text, "+2");
}

Test(baseline, names_a_scenario_from_its_own_folder) {
    static const char *const cases[][3] = {
        {"/ci/base.json", "/ci/a.yaml", "a.yaml"},
        {"/ci/base.json", "/ci/./more/../site/a.yaml", "site/a.yaml"},
        {"/p/ci/base.json", "/p/cities/a.yaml", "../cities/a.yaml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = baseline_scenario_name(cases[i][0], cases[i][1]);
        cr_assert_str_eq(name, cases[i][2]);
    }
}
