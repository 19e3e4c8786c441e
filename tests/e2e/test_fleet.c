/* Elastic pools, which the reference scheduler does not cover. Each value is worked out by hand. */
#include "tests/support/support.h"

/* An instance costs 1 a second. */
static json_t *run_on(int owned, const char *elastic, const char *jobs, const char *flags) {
    g_autofree char *yaml =
        g_strdup_printf("cluster: {pools: {n: {type: dgx-h100, count: %d, price: 3600, elastic: %s}}}\n"
                        "workload: {jobs: [%s]}\n",
                        owned, elastic, jobs);
    scratch_file("case.yaml", yaml);
    return shell_json("gpuqsim run case.yaml --verify --json %s", flags);
}

#define HALF "{submit: 0, duration: 100, gpus: 4}"

Test(fleet, jobs_share_the_instances_that_are_booting) {
    const json_t *run =
        run_on(0, "{max: 9, boot: 60, idle: 40}", HALF "," HALF ", {submit: 10, duration: 100, gpus: 4}", "");
    cr_assert_eq(json_at(run, "pools.n.peak_hosts"), 2);
    cr_assert_eq(json_at(run, "wait_s.max"), 60);
    cr_assert_eq(json_at(run, "cost.total"), 400); /* each boots for 60, works for 100 and idles for 40 */
}

Test(fleet, a_wide_job_counts_the_hosts_that_are_idle) {
    const json_t *run = run_on(1, "{max: 9, boot: 60}", "{submit: 0, duration: 100, gpus: 24}", "");
    cr_assert_eq(json_at(run, "pools.n.peak_hosts"), 3);
    cr_assert_eq(json_at(run, "wait_s.max"), 60);
}

Test(fleet, a_job_that_starts_before_after_requests_nothing) {
    const char *jobs = HALF "," HALF "," HALF;
    cr_assert_eq(json_at(run_on(1, "{max: 1, boot: 10, after: 101}", jobs, ""), "pools.n.peak_hosts"), 1);
    cr_assert_eq(json_at(run_on(1, "{max: 1, boot: 10, after: 30}", jobs, ""), "wait_s.max"), 40);
}

Test(fleet, a_limit_holds_back_requests_too) {
    const json_t *run =
        run_on(0, "{max: 9, boot: 60}", HALF "," HALF "," HALF "," HALF, "--set 'limits=[{gpus: 8}]'");
    cr_assert_eq(json_at(run, "pools.n.peak_hosts"), 1);
    cr_assert_eq(json_at(run, "wait_s.max"), 160);
}

/* The first instance is idle from 160 and due to go at 170, but the second is not up until 220. */
Test(fleet, an_idle_instance_is_kept_for_a_job_that_waits_for_it) {
    const json_t *run =
        run_on(0, "{max: 2, boot: 60, idle: 10}", HALF ", {submit: 160, duration: 100, gpus: 16}", "");
    cr_assert_eq(json_at(run, "makespan_s"), 320);
    cr_assert_eq(json_at(run, "cost.total"), 330 + 170);
}
