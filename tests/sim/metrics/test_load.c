/* Held time, slowdown, offered load and the work that limits cut, each worked out by hand. */
#include "tests/support/figures.h"

#define ONE_GPU "cluster: {pools: {n: {type: {cores_per_socket: 4, gpus: 1}}}}\n"

Test(load, time_before_a_job_is_eligible_is_held) {
    const char *scenario = ONE_GPU "workload:\n"
                                   "  jobs:\n"
                                   "    - {id: 1, submit: 0, duration: 100, gpus: 1}\n"
                                   "    - {id: 2, submit: 10, duration: 20, gpus: 1, begin: 60}\n"
                                   "    - {id: 3, submit: 10, duration: 20, bsub: -w done(2)}\n";
    cr_assert_str_eq(job_columns(scenario, "", "start,held,wait"), "0,0,0 100,50,40 120,110,0");
    expect_figures(run_scenario(scenario, ""), "held_s.max=110 wait_s.max=40 jobs.waited=1 slowdown.max=3 "
                                               "jct_s.max=130");
}

static const char sharing[] =
    ONE_GPU "workload:\n"
            "  defaults: {submit: 0, duration: 100, gpu_util: 0.8, bsub: -gpu num=1}\n"
            "  jobs: [{id: a}, {id: b}]\n";

Test(load, sharing_is_a_slowdown_and_offers_its_gpu_util) {
    expect_figures(run_scenario(sharing, ""),
                   "jct_s.max=160 slowdown.mean=1.6 gpu.offered_s=160 gpu.offered=1 "
                   "slots.offered_s=200 jobs.killed_by_load=0 gpu.cut_s=0");
}

Test(load, jobs_that_sharing_kills_would_have_finished_alone) {
    const json_t *summary = run_scenario(sharing, "--set workload.defaults.limit=120");
    /* Each has done 75 s of its 100. */
    expect_figures(summary, "jobs.killed=2 jobs.killed_by_load=2 gpu.cut_s=50 slowdown.mean=1.2");
}

Test(load, a_limit_cuts_the_offered_load_and_the_run_says_how_much) {
    const char *scenario = ONE_GPU "workload:\n"
                                   "  jobs:\n"
                                   "    - {submit: 0, duration: 400, limit: 100, gpus: 1}\n"
                                   "    - {submit: 0, duration: 200, limit: 200, gpus: 1, outcome: timeout}\n"
                                   "    - {submit: 0, duration: 900, gpus: 2}\n";
    const json_t *summary = run_scenario(scenario, "");
    expect_figures(summary, "jobs.killed=2 jobs.killed_by_load=0 gpu.offered_s=300 gpu.cut_s=300");
    assert_contains(warnings_of(summary), "time limits cut 50.0% of the GPU time");
}

Test(load, more_than_the_cluster_can_carry_is_the_first_warning) {
    const char *scenario = ONE_GPU "workload:\n"
                                   "  defaults: {duration: 12h, gpus: 1}\n"
                                   "  jobs: [{submit: 0}, {submit: 0}, {submit: 1d}]\n";
    const json_t *summary = run_scenario(scenario, "--set runtime.gpu_speed.K80=1");
    expect_figures(summary, "gpu.offered=1.5 gpu.offered_at_max=1.5");
    cr_assert(g_str_has_prefix(warnings_of(summary), "the jobs need 150.0% of the GPU time"));
    summary = run_scenario(scenario, "--set cluster.pools.n.elastic.max=2");
    expect_figures(summary, "gpu.offered_at_max=0.5");
    cr_assert_null(strstr(warnings_of(summary), "the jobs need"));
}

Test(load, the_window_of_a_log_opens_at_its_earliest_end) {
    scratch_file("sacct.txt",
                 "JobID|State|Submit|Start|End|AllocTRES\n"
                 "1|COMPLETED|2026-01-01T00:00:00|2026-01-01T00:00:00|2026-01-11T00:00:00|cpu=1\n"
                 "2|COMPLETED|2026-01-11T00:00:00|2026-01-11T00:00:00|2026-01-12T00:00:00|cpu=1\n"
                 "3|COMPLETED|2026-01-12T00:00:00|2026-01-12T00:00:00|2026-01-13T00:00:00|cpu=1\n");
    const char *scenario = ONE_GPU "workload: {trace: sacct.txt}\n";
    expect_figures(run_scenario(scenario, ""), "window.from_s=864000 window.to_s=950400 jobs.measured=2");
    expect_figures(run_scenario(scenario, "--set measure.to=5d"), "window.from_s=0 jobs.measured=1");
}

Test(load, an_overloaded_queue_is_named_though_the_cluster_has_room) {
    const char *scenario = "cluster: {pools: {a: {type: {gpus: 1}}, b: {type: {gpus: 1}}}}\n"
                           "queues: {qa: {hosts: [a]}, qb: {hosts: [b]}}\n"
                           "scheduler: {default_queue: qa}\n"
                           "workload:\n"
                           "  defaults: {duration: 12h, gpus: 1}\n"
                           "  jobs: [{submit: 0}, {submit: 0}, {submit: 1d}]\n";
    const json_t *summary = run_scenario(scenario, "");
    expect_figures(summary, "gpu.offered=0.75");
    assert_contains(warnings_of(summary), "the hosts of 1 of the 2 queues cannot carry their jobs");
    assert_contains(warnings_of(summary), "those of qa, at an offered load of 150.0%");
}

Test(load, sjf_says_when_it_has_no_estimates) {
    assert_contains(warnings_of(run_scenario(sharing, "--set scheduler.order=sjf")),
                    "2 of 2 have no estimate");
    cr_assert_str_eq(
        warnings_of(run_scenario(sharing, "--set scheduler.order=sjf --set scheduler.estimates=exact")), "");
}

Test(load, jobs_from_before_a_log_is_complete_can_begin_as_recorded) {
    scratch_file("sacct.txt",
                 "JobID|State|Submit|Start|End|AllocTRES\n"
                 "1|COMPLETED|2026-01-01T00:00:00|2026-01-10T00:00:00|2026-01-11T00:00:00|cpu=1\n"
                 "2|COMPLETED|2026-01-12T00:00:00|2026-01-13T00:00:00|2026-01-14T00:00:00|cpu=1\n");
    cr_assert_str_eq(job_columns(ONE_GPU "workload: {trace: sacct.txt, initial: recorded}\n", "", "start"),
                     "777600 950400");
}

Test(load, fair_share_says_when_it_is_blind_to_gpus) {
    const char *scenario = "cluster: {pools: {n: {type: {gpus: 8}}}}\n"
                           "scheduler: {order: fairshare}\n"
                           "workload:\n"
                           "  defaults: {submit: 0, duration: 10, cpus: 1}\n"
                           "  jobs: [{user: ann, gpus: 8}, {user: bo, gpus: 1}]\n";
    assert_contains(warnings_of(run_scenario(scenario, "")), "gpu_run_time_factor");
    const char *counted = "--set scheduler.fairshare.gpu_run_time_factor=1";
    cr_assert_str_eq(warnings_of(run_scenario(scenario, counted)), "");
}

Test(load, an_empty_start_points_to_measure_from) {
    const char *scenario = "cluster: {pools: {n: {type: {gpus: 2}}}}\n"
                           "workload:\n"
                           "  defaults: {duration: 2d, gpus: 1}\n"
                           "  jobs: [{submit: 0}, {submit: 1d}, {submit: 2d}, {submit: 3d}, {submit: 4d}]\n";
    const char *warnings = warnings_of(run_scenario(scenario, ""));
    assert_contains(warnings, "utilization, 87.5%, is below the offered load, 125.0%; measure.from");
    cr_assert_null(strstr(warnings, "backlog"));
    cr_assert_str_eq(warnings_of(run_scenario(scenario, "--set measure.from=1d")), "");
}

/* `open` has no estimate and reserves from 100, so `next` finds no time. But its queue has closed by then. */
Test(load, running_jobs_are_blamed_for_lacking_estimates_only_if_one_does) {
    static const char yaml[] =
        "cluster: {pools: {n: {type: dgx-h100}}}\n"
        "scheduler: {backfill: conservative, skip: false}\n"
        "queues: {normal: {}, early: {window: '0:00-0:01'}}\n"
        "workload:\n"
        "  jobs:\n"
        "    - {submit: 0, duration: 100, limit: 100, gpus: 8, queue: normal}\n"
        "    - {id: open, submit: 1, duration: 10, gpus: 8, queue: early}\n"
        "    - {id: next, submit: 2, duration: 10, limit: 10, gpus: 8, queue: normal}\n";
    cr_assert_null(strstr(warnings_of(run_scenario(yaml, "")), "had no estimate"));
    cr_assert(strstr(warnings_of(run_scenario(yaml, "--set workload.ignore=[limit]")), "had no estimate"));
}
