/* The figures of a run, each worked out by hand. */
#include "tests/support/figures.h"

#include <math.h>

#define ONE_HOST "cluster: {pools: {n: {type: {cores_per_socket: 8, gpus: 4}, price: 36}}}\n"

static const char two_in_line[] =
    ONE_HOST "workload:\n"
             "  jobs:\n"
             "    - {submit: 100, duration: 60, gpus: 3, user: ann, gpu_util: 0.5}\n"
             "    - {submit: 120, duration: 5, gpus: 2, cpus: 4, user: j.doe}\n"
             "    - {submit: 130, duration: 50, gpus: 5, user: ann}\n"
             "    - {submit: 180, duration: 50, limit: 20, user: ann}\n";

Test(metrics, of_a_small_run) {
    const json_t *summary = run_scenario(two_in_line, "");
    expect_figures(summary, "schema=1 window.from_s=100 window.to_s=200 makespan_s=100");
    expect_figures(summary,
                   "jobs.read=4 jobs.done=2 jobs.killed=1 jobs.rejected=1 jobs.unfinished=2 jobs.measured=4 "
                   "jobs.ran=3 jobs.waited=1");
    expect_figures(summary, "wait_s.mean=13.3333333 wait_s.p50=0 wait_s.p90=40 jct_s.p50=45 jct_s.max=60 "
                            "slowdown.max=4.5 slowdown.mean=2.1666667");
    expect_figures(summary,
                   "gpu.count=4 gpu.capacity_s=400 gpu.allocated_s=190 gpu.utilization=0.475 gpu.busy=0.25 "
                   "slots.count=8 slots.allocated_s=100 slots.utilization=0.125 fragmentation.ratio=0.175");
    expect_figures(summary, "idle_gpu_s.shortage=40 idle_gpu_s.no_demand=170 idle_gpu_s.policy=0");
    expect_figures(summary, "cost.total=1 cost.per_year=315360 cost.per_gpu_hour=18.9473684 pools.n.cost=1 "
                            "pools.n.hosts=1 pools.n.utilization=0.475");
    expect_figures(summary, "by_user.ann.jobs=3 by_user.ann.gpu.allocated_s=180 by_user.j.doe.wait_s.mean=40 "
                            "by_gpus.0.jobs=1 by_gpus.2.gpu.allocated_s=10 by_gpus.5.wait_s.mean=null "
                            "by_queue.normal.jobs=4");
    cr_assert(json_object_size(summary_get(summary, "reasons")) == 1 && !summary_get(summary, "history"));
}

Test(metrics, a_window_cuts_time_and_picks_jobs_by_submission) {
    const json_t *summary = run_scenario(two_in_line, "--set measure.from=110 --set measure.to=150");
    expect_figures(summary,
                   "jobs.read=4 jobs.done=2 jobs.measured=2 jobs.ran=1 wait_s.mean=40 makespan_s=100");
    expect_figures(summary,
                   "gpu.capacity_s=160 gpu.allocated_s=120 cost.total=0.4 by_user.ann.gpu.allocated_s=120 "
                   "by_user.j.doe.gpu.allocated_s=0 by_gpus.3.jobs=0 by_gpus.3.gpu.allocated_s=120");
}

Test(metrics, a_window_may_outlast_the_jobs) {
    expect_figures(run_scenario(two_in_line,
                                "--set measure.to=1100 --set 'cluster.events=[{at: 600, add: n, count: 1}]'"),
                   "gpu.capacity_s=6000 gpu.count=8 cost.total=15 pools.n.hosts=2");
}

Test(metrics, a_window_with_no_jobs_is_warned_of) {
    const json_t *summary = run_scenario(two_in_line, "--set measure.from=1h");
    expect_figures(summary, "jobs.measured=0 wait_s.mean=null gpu.utilization=null cost.per_year=null");
    assert_contains(json_string_value(json_array_get(summary_get(summary, "warnings"), 0)), "measure.from");
}

Test(metrics, a_day_of_arrivals_closes_the_window_at_the_last) {
    const char *scenario = ONE_HOST "workload: {jobs: [{submit: 0, duration: 12h, gpus: 4},\n"
                                    "                  {submit: 1d, duration: 1d, gpus: 1}]}\n";
    expect_figures(run_scenario(scenario, ""), "window.to_s=86400 gpu.utilization=0.5 jobs.measured=2");
    expect_figures(run_scenario(scenario, "--set measure.to=last_end"),
                   "window.to_s=172800 gpu.utilization=0.375");
}

Test(metrics, what_follows_the_last_end_does_not_count) {
    const char *scenario =
        ONE_HOST "workload: {jobs: [{submit: 0, duration: 100, gpus: 4},\n"
                 "                  {submit: 500, duration: 1, gpus: 1, gpu_model: K80}]}\n";
    expect_figures(
        run_scenario(scenario, "--set 'cluster.events=[{at: 200, add: n, count: 3}]'"),
        "window.to_s=100 gpu.utilization=1 gpu.count=4 cost.total=1 pools.n.hosts=1 pools.n.peak_hosts=1");
}

Test(metrics, figures_that_do_not_exist_are_null) {
    expect_figures(run_scenario("cluster: {pools: {n: {type: {gpus: 0}}}}\n"
                                "workload: {jobs: [{submit: 0, duration: 10, cpus: 2}]}\n",
                                ""),
                   "gpu.count=0 gpu.utilization=null gpu.busy=null fragmentation.ratio=null cost.total=null "
                   "cost.per_year=null pools.n.cost=null pools.n.utilization=0.25");
    expect_figures(
        run_scenario(ONE_HOST "workload: {jobs: [{submit: 5, duration: 10, gpus: 9}]}\n", ""),
        "makespan_s=null wait_s.max=null slowdown.mean=null gpu.utilization=null cost.per_gpu_hour=null");
}

Test(metrics, a_gpu_that_jobs_share_is_divided_among_them) {
    const char *scenario = "cluster: {pools: {n: {type: {gpus: 1}}}}\n"
                           "runtime: {contention: false}\n"
                           "workload:\n"
                           "  jobs:\n"
                           "    - {user: a, submit: 0, duration: 100, bsub: -gpu num=1}\n"
                           "    - {user: b, submit: 40, duration: 80, bsub: -gpu num=1}\n"
                           "    - {user: c, submit: 200, duration: 100, gpus: 0.25}\n";
    expect_figures(run_scenario(scenario, ""),
                   "gpu.allocated_s=145 by_user.a.gpu.allocated_s=70 "
                   "by_user.b.gpu.allocated_s=50 by_gpus.0.25.gpu.allocated_s=25");
    expect_figures(
        run_scenario(scenario, "--set measure.from=60 --set measure.to=110"),
        "gpu.allocated_s=50 by_user.a.gpu.allocated_s=20 by_user.b.gpu.allocated_s=30 pools.n.utilization=1");
}

Test(metrics, a_shared_daemon_stops_with_its_last_job) {
    const char *scenario = "cluster: {pools: {n: {type: {sockets: 2, gpus: 4}}}}\n"
                           "runtime: {contention: false}\n"
                           "workload:\n"
                           "  jobs:\n"
                           "    - {submit: 0, duration: 10, bsub: '-gpu num=4:mps=per_socket,share'}\n"
                           "    - {submit: 5, duration: 10, bsub: '-gpu num=4:mps=per_socket,share'}\n"
                           "    - {submit: 12, duration: 1, bsub: '-gpu num=4:mps=per_socket,share'}\n"
                           "    - {submit: 15, duration: 1, bsub: '-gpu num=4:mps=per_socket,share'}\n"
                           "    - {submit: 15, duration: 1, bsub: '-gpu num=3:mps=per_gpu'}\n";
    expect_figures(run_scenario(scenario, ""), "mps.daemons_started=7 mps.jobs_joined=2");
}

Test(metrics, a_host_that_is_down_is_billed_and_gives_no_capacity) {
    expect_figures(
        run_scenario(ONE_HOST "workload: {jobs: [{submit: 0, duration: 100, gpus: 2, cpus: 3}]}\n",
                     "--set 'cluster.events=[{at: 30, down: n-0, for: 70}]'"),
        "window.to_s=200 cost.total=2 gpu.capacity_s=520 gpu.allocated_s=260 gpu.lost_s=60 slots.lost_s=90 "
        "jobs.restarts=1 wait_s.max=70 pools.n.utilization=0.5 by_gpus.2.gpu.allocated_s=260");
}

Test(metrics, an_elastic_instance_is_billed_from_request_to_release) {
    const char *scenario =
        "cluster: {pools: {e: {type: {gpus: 1}, count: 0, price: 3600, elastic: {max: 2, boot: 10, idle: "
        "20}}}}\n"
        "workload: {jobs: [{submit: 0, duration: 100, gpus: 1}, {submit: 0, duration: 5, gpus: 1}]}\n";
    /* One is held for 130 s. The other is held for 35 s, and billed for a minute. */
    expect_figures(run_scenario(scenario, ""),
                   "window.to_s=110 cost.total=190 pools.e.hosts=0 pools.e.peak_hosts=2 "
                   "gpu.capacity_s=125 gpu.count=2");
    expect_figures(run_scenario(scenario, "--set measure.to=80"), "cost.total=190");
}

Test(metrics, dedicated_hosts_are_billed_in_place_of_their_instances) {
    const json_t *summary =
        run_scenario("cluster: {pools: {w: {type: cx2-32x64, count: 5, dedicated: {price: 7}}}}\n"
                     "workload: {jobs: [{submit: 0, duration: 2h}]}\n",
                     "");
    expect_figures(summary, "cost.total=28 pools.w.hosts=5 pools.w.dedicated.hosts=2");
    cr_assert(json_at(summary, "pools.w.dedicated.instances.0") == 3);
    cr_assert(json_at(summary, "pools.w.dedicated.vcpus.1") == 64);
}

Test(metrics, one_pool_with_no_price_leaves_the_total_unknown) {
    expect_figures(run_scenario(two_in_line, "--set 'cluster.pools.cpu={type: {gpus: 0}}'"),
                   "pools.n.cost=1 pools.cpu.cost=null cost.total=null cost.per_gpu_hour=null");
}

Test(metrics, history_is_measured_as_the_simulation_is) {
    const json_t *far =
        run_scenario(ONE_HOST "workload: {jobs: [{submit: 0, start: 20, duration: 100, gpus: 4},\n"
                              "  {submit: 0, start: 700, duration: 100, gpus: 2}]}\n",
                     "");
    expect_figures(far, "wait_s.mean=50 history.wait_s.mean=360 history.start_error_s.mean=310 "
                        "history.utilization=0.1875 history.jobs=2");
    assert_contains(json_string_value(json_array_get(summary_get(far, "warnings"), 0)), "recorded 6m");
    const json_t *near =
        run_scenario(ONE_HOST "workload: {jobs: [{submit: 0, start: 1, duration: 99, cpus: 2}]}\n", "");
    expect_figures(near, "history.utilization=0.2475 history.start_error_s.max=1");
    cr_assert(json_array_size(summary_get(near, "warnings")) == 0);
}

Test(metrics, of_a_trace_that_is_counted_while_it_runs) {
    const json_t *summary = shell_json(
        "awk -f '" SOURCE_DIR
        "/tests/fixtures/long_trace.awk' >long.csv && gpuqsim run --trace long.csv --json "
        "--set 'cluster.pools.n={type: {cores_per_socket: 8, gpus: 1}}' --set measure.to=last_end");
    expect_figures(summary, "jobs.done=210000 jobs.waited=140000 wait_s.mean=4.6666667 wait_s.p50=6 "
                            "held_s.mean=1 jct_s.mean=15.6666667 gpu.allocated_s=1400000");
    expect_figures(summary, "by_user.ann.gpu.allocated_s=700000 by_user.bo.gpu.allocated_s=350000 "
                            "by_user.cy.gpu.allocated_s=350000 by_user.cy.wait_s.mean=8");
    expect_figures(summary,
                   "history.jobs=210000 history.wait_s.mean=10 history.start_error_s.mean=5.3333333");
}
