#include "sim/study/metric.h"
#include "tests/support/support.h"

/* Returns how many numbers there are under the path. */
static int assert_numbers_are_metrics(const char *path, json_t *value) {
    if (json_is_number(value)) {
        cr_expect(metric_find(path), "%s is no metric", path);
        return 1;
    }
    int count = 0;
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member) {
        g_autofree char *inner = g_strconcat(path, *path ? "." : "", key, NULL);
        count += assert_numbers_are_metrics(inner, member);
    }
    return count;
}

Test(metric, every_figure_of_a_summary_can_be_studied) {
    json_t *summary =
        shell_json("gpuqsim run --json --set 'cluster.pools.n={type: dgx-1, price: 1}' "
                   "--set 'workload.jobs=[{submit: 0, start: 5, duration: 9, gpus: 1, user: u}]'");
    json_object_del(summary, "schema");
    cr_assert_gt(assert_numbers_are_metrics("", summary), 80);
}

Test(metric, one_that_was_asked_for_and_has_no_value_is_warned_of) {
    scratch_file("s.yaml",
                 "cluster: {pools: {n: {type: dgx-1}}}\nworkload: {jobs: [{submit: 0, duration: 9}]}\n");
    static const char *const studies[] = {
        "check --baseline b.json --update",
        "check --baseline b.json",
        "sweep --db s.db",
        "plan --vary cluster.pools.n.count=1..2 --goal 'wait_s.max<1'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(studies); i++)
        cr_assert_str_eq(shell("gpuqsim %s s.yaml --metric cost.total --metric wait_s.max", studies[i]).err,
                         "warning: no run has a value for cost.total: a cost needs a price for every pool\n");
}
