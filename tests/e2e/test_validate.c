#include "tests/support/support.h"

#define ONE_HOST "cluster: {pools: {n: {type: dgx-h100, count: 1}}}\n"
#define TWO_HOSTS "cluster: {pools: {n: {type: dgx-h100, names: [n1, n2]}}}\n"

/* The site lets a user hold 4 GPUs. At 100 s the model would start a2, and so have no room for b. */
static const char capped[] =
    ONE_HOST "workload:\n  jobs:\n"
             "  - {id: a1, user: <ann>, submit: 0, start: 0, duration: 1000, gpus: 4}\n"
             "  - {id: a2, user: <ann>, submit: 10, start: 1000, duration: 100, gpus: 4}\n"
             "  - {id: b, user: bo, submit: 100, start: 100, duration: 100, gpus: 2}\n";

static json_t *validated(const char *scenario, const char *flags) {
    scratch_file("s.yaml", scenario);
    return shell_json("gpuqsim validate s.yaml --json %s", flags);
}

static const char *first_finding(const json_t *result, const char *member) {
    const char *text =
        json_string_value(json_object_get(json_array_get(json_object_get(result, "findings"), 0), member));
    cr_assert(text, "no finding with %s in %s", member,
              json_string_value(json_object_get(result, "conclusion")));
    return text;
}

static size_t finding_count(const json_t *result) {
    return json_array_size(json_object_get(result, "findings"));
}

Test(validate, the_setting_that_a_finding_gives_cures_it) {
    const json_t *result = validated(capped, "");
    cr_assert_eq(json_at(result, "starts"), 3);
    cr_assert_float_eq(json_at(result, "confirmed"), 2 / 3.0, 1e-9);
    cr_assert_float_eq(json_at(result, "early"), 1 / 3.0, 1e-9);
    assert_contains(first_finding(result, "text"), "User <ann> never held more than 4 GPUs");
    g_autofree char *set = g_strdup_printf("--set '%s'", first_finding(result, "set"));
    const json_t *cured = validated(capped, set);
    cr_assert(json_at(cured, "confirmed") == 1 && json_at(cured, "early") == 0 && finding_count(cured) == 0);
}

Test(validate, a_limit_that_the_site_does_not_have_is_named) {
    const json_t *result = validated(capped, "--set 'limits=[{name: tight, users: all, gpus: 4}]'");
    assert_contains(first_finding(result, "text"), "tight");
}

Test(validate, a_start_is_early_only_beyond_the_slack) {
    static const char scenario[] = ONE_HOST "workload:\n  defaults: {submit: 0, duration: 100, gpus: 1}\n"
                                            "  jobs: [{start: 0}, {start: 5}, {start: 6}, {start: 36}]\n";
    cr_assert_eq(json_at(validated(scenario, ""), "early"), 0.5);
    cr_assert_eq(json_at(validated(scenario, "--set scheduler.interval=30"), "early"), 0.25);
}

Test(validate, jobs_run_on_the_hosts_that_the_record_names) {
    /* Packed, a and b would leave room for c. */
    static const char scenario[] =
        TWO_HOSTS "workload:\n  defaults: {submit: 0, duration: 100}\n  jobs:\n"
                  "  - {start: 0, gpus: 1, exec_hosts: n1}\n  - {start: 0, gpus: 1, exec_hosts: n2}\n"
                  "  - {submit: 9, start: 100, gpus: 8, exec_hosts: n1}\n"
                  "  - {submit: 10, start: 10, duration: 5, gpus: 1, exec_hosts: 1*n2}\n";
    cr_assert_eq(json_at(validated(scenario, ""), "early"), 0);
    cr_assert_eq(json_at(validated(scenario, "--set 'workload.ignore=[exec_hosts]'"), "early"), 0.25);
}

Test(validate, a_host_on_which_nothing_ran_is_named_with_its_hours) {
    static const char scenario[] =
        TWO_HOSTS "workload:\n  defaults: {duration: 1h, gpus: 8}\n  jobs:\n"
                  "  - {submit: 0, start: 0, exec_hosts: n1}\n  - {submit: 0, start: 0, exec_hosts: n2}\n"
                  "  - {submit: 0, start: 1h, exec_hosts: n1}\n  - {submit: 0, start: 2h, exec_hosts: n1}\n"
                  "  - {submit: 0, start: 3h, exec_hosts: n1}\n  - {submit: 0, start: 3h, exec_hosts: n2}\n";
    const json_t *result = validated(scenario, "");
    assert_contains(first_finding(result, "text"), "Nothing ran on n2 for 2h from 1h");
    g_autofree char *set = g_strdup_printf("--set '%s'", first_finding(result, "set"));
    cr_assert_eq(finding_count(validated(scenario, set)), 0);
}

Test(validate, a_window_on_the_only_queue_is_found_though_nothing_is_early) {
    g_autoptr(GString) scenario = g_string_new(
        ONE_HOST
        "queues: {night: {}}\nworkload:\n  defaults: {duration: 10m, gpus: 1, queue: night}\n  jobs:\n");
    for (int hour = 0; hour < 4 * 24; hour += 2)
        g_string_append_printf(scenario, "  - {submit: %dh, start: %dh}\n", hour,
                               hour % 24 >= 8 && hour % 24 < 20 ? hour / 24 * 24 + 20 : hour);
    const json_t *result = validated(scenario->str, "");
    cr_assert_eq(json_at(result, "early"), 0);
    assert_contains(first_finding(result, "text"), "Jobs of queue night started at night");
    g_autofree char *set = g_strdup_printf("--set '%s'", first_finding(result, "set"));
    cr_assert_eq(finding_count(validated(scenario->str, set)), 0);
}

Test(validate, contradictions_are_findings) {
    const char *const cases[][2] = {
        {"{start: 0, gpus: 16}, {start: 0, gpus: 8}", "The record holds 24 GPUs at once"},
        {"{start: 0, gpus: 64}", "jobs that the model rejects"},
        {"{start: 0, exec_hosts: 'n[2-3]'}", "hosts that the scenario lacks: n3"},
        {"{start: 0, gpus: 8, exec_hosts: n1}, {start: 1, gpus: 8, exec_hosts: n1}", "were full"},
        {"{submit: 9, start: 5}", "before they were submitted"},
        {"{begin: 9, start: 5}", "before their begin time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *scenario = g_strdup_printf(
            TWO_HOSTS "workload: {defaults: {submit: 0, duration: 9}, jobs: [%s]}\n", cases[i][0]);
        assert_contains(first_finding(validated(scenario, ""), "text"), cases[i][1]);
    }
}

Test(validate, only_jobs_with_starts_are_judged) {
    static const char scenario[] =
        ONE_HOST "workload: {defaults: {submit: 0, duration: 9, gpus: 8}, jobs: [{}, {start: 0}]}\n";
    const json_t *result = validated(scenario, "--set workload.scale=3");
    cr_assert(json_at(result, "starts") == 1 && json_at(result, "confirmed") == 1);
    assert_refused(shell("gpuqsim validate s.yaml --set 'workload.ignore=[start]'"),
                   "no job of the workload has a recorded start");
}

Test(validate, the_page_is_drawn_again_from_the_database) {
    scratch_file("s.yaml", capped);
    const Ran ran =
        shell("gpuqsim validate s.yaml --html a.html --db v.db && gpuqsim report v.db --html b.html");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    cr_assert(g_str_has_prefix(
        ran.out, "The model confirms 2 of the site's 3 starts (66.7%), and would have started 1 job"));
    for (const char *const *page = (const char *const[]){"a.html", "b.html", NULL}; *page; page++) {
        assert_contains(scratch_read(*page), "User &lt;ann&gt; never held more than 4 GPUs");
        assert_contains(scratch_read(*page), "Waits over time");
        assert_contains(scratch_read(*page), "Use over time");
    }
}

Test(history, waiting_beside_room_is_counted_from_eligibility) {
    /* b is held for 100 s, waits 100 s for a, and then 300 s with room; c has no GPUs, and waits 100 s with
     * room. */
    scratch_file("s.yaml", ONE_HOST
                 "workload:\n  defaults: {submit: 0, duration: 200}\n"
                 "  jobs: [{start: 0, gpus: 8}, {begin: 100, start: 500, gpus: 1}, {start: 100, cpus: 2}]\n");
    const json_t *summary = shell_json("gpuqsim run s.yaml --json");
    cr_assert_eq(json_at(summary, "history.wait_s.max"), 400);
    cr_assert_float_eq(json_at(summary, "history.wait_with_room"), 0.8, 1e-9);
    cr_assert(json_is_null(summary_get(summary, "history.trend_error")));
}

Test(history, a_dependency_is_no_wait) {
    scratch_file("s.yaml",
                 ONE_HOST "workload:\n  defaults: {submit: 0, duration: 200}\n"
                          "  jobs: [{id: 1, start: 0, bsub: -n 1}, {id: 2, start: 203, bsub: -w done(1)}]\n");
    cr_assert_eq(json_at(shell_json("gpuqsim run s.yaml --json"), "history.wait_s.max"), 3);
}

Test(history, the_trend_is_of_each_fortnight) {
    /* The model has one wait of 100 s on day 0 and one on day 14; the record has 200 s and 400 s. */
    scratch_file("s.yaml", ONE_HOST
                 "workload:\n  defaults: {duration: 100, gpus: 8}\n  jobs: [{submit: 0, start: 0}, "
                 "{submit: 0, start: 200}, {submit: 14d, start: 14d}, {submit: 14d, start: 1210000}]\n");
    cr_assert_float_eq(json_at(shell_json("gpuqsim run s.yaml --json"), "history.trend_error"),
                       (0.5 + 0.75) / 2, 1e-9);
}

Test(history, room_is_counted_alike_in_a_long_trace) {
    /* Every 100 s a job takes the host for 30 s, and another waits 40 s for half of it. */
    g_autoptr(GString) table = g_string_new("submit,start,duration,gpus\n");
    for (int at = 0; at < 800000; at += 100)
        g_string_append_printf(table, "%d,%d,30,8\n%d,%d,10,4\n", at, at, at, at + 40);
    scratch_file("t.csv", table->str);
    cr_assert_eq(
        json_at(shell_json("gpuqsim run --trace t.csv --hosts 1xdgx-h100 --json"), "history.wait_with_room"),
        0.25);
}

/* At 10 s the third job would preempt, and the fourth then has a reservation worked out without the victim.
 */
Test(validate, a_preemption_that_is_only_tried_leaves_the_future_whole) {
    static const char scenario[] = "cluster: {pools: {n: {type: {gpus: 2}, count: 2}}}\n"
                                   "scheduler: {backfill: easy}\n"
                                   "queues: {low: {}, high: {priority: 30, preempts: [low]}}\n"
                                   "workload:\n"
                                   "  defaults: {limit: 1000, queue: low}\n"
                                   "  jobs:\n"
                                   "    - {submit: 0, start: 0, duration: 500, gpus: 2}\n"
                                   "    - {submit: 0, start: 0, duration: 500, gpus: 2}\n"
                                   "    - {submit: 10, start: 500, duration: 50, gpus: 2, queue: high}\n"
                                   "    - {submit: 10, start: 500, duration: 50, gpus: 2}\n"
                                   "    - {submit: 10, start: 10, duration: 50}\n";
    const json_t *result = validated(scenario, "");
    cr_assert_eq(json_at(result, "confirmed"), 1);
    cr_assert_float_eq(json_at(result, "early"), 1 / 5.0, 1e-9);
}

/* At 200 s bo's job would preempt ann's first, and her second would then be within her limit. */
Test(validate, a_preemption_that_is_only_tried_lifts_a_limit) {
    static const char scenario[] = "cluster: {pools: {n: {type: {}, slots: 5}}}\n"
                                   "queues: {low: {}, high: {priority: 30, preempts: [low]}}\n"
                                   "qos: {normal: {max_jobs_per_user: 1}}\n"
                                   "workload:\n"
                                   "  defaults: {duration: 50, queue: low}\n"
                                   "  jobs:\n"
                                   "    - {submit: 0, start: 0, duration: 500, user: ann, cpus: 3}\n"
                                   "    - {submit: 5, start: 500, user: ann}\n"
                                   "    - {submit: 100, start: 100, user: cy}\n"
                                   "    - {submit: 200, start: 500, user: bo, queue: high, cpus: 3}\n"
                                   "    - {submit: 200, start: 200, user: cy}\n";
    cr_assert_float_eq(json_at(validated(scenario, ""), "early"), 2 / 5.0, 1e-9);
}
