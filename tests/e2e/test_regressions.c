/* Faults that the engine once had, each cut down and worked out by hand. */
#include "tests/support/support.h"

/* Runs a scenario under the audit, and checks how a job's row goes on after its id, user and queue. */
static void assert_job(const char *yaml, const char *id, const char *expected) {
    scratch_file("case.yaml", yaml);
    const Ran ran = shell("gpuqsim run case.yaml --verify --jobs-csv jobs.csv >/dev/null && "
                          "awk -F, '$1 == \"%s\" {print $4, $6, $7, $12}' jobs.csv",
                          id);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    cr_assert(g_str_has_prefix(ran.out, expected), "job %s is \"%s\", not \"%s\"", id, ran.out, expected);
}

/* The host is freed twice while `big` waits, and has its memory only when `hog` ends. */
Test(regressions, a_host_that_was_freed_twice_is_given_once) {
    assert_job("cluster: {pools: {n: {type: {mem: 64G}, slots: 12}}}\n"
               "scheduler: {backfill: easy}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {id: hog, submit: 0, duration: 170, cpus: 5, mem: 33G}\n"
               "    - {submit: 0, duration: 120}\n"
               "    - {submit: 20, duration: 30, cpus: 5}\n"
               "    - {id: big, submit: 40, duration: 20, cpus: 5, mem: 50G}\n",
               "big", "done 170 190 5*n-0");
}

/* This once divided by zero. Memory comes free at 150, 190, 280 and 310, and `last` is the last to get it. */
Test(regressions, jobs_that_wait_for_memory_take_it_in_turn) {
    assert_job("cluster: {pools: {n: {type: {mem: 64G}}}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {id: 2, submit: 30, duration: 160, mem: 42G}\n"
               "    - {id: 4, submit: 40, duration: 160}\n"
               "    - {id: 5, submit: 70, duration: 80, mem: 19G}\n"
               "    - {id: 7, submit: 70, duration: 120, cpus: 1.5, mem: 37G}\n"
               "    - {id: 8, submit: 70, duration: 50, cpus: 1.5, mem: 24G}\n"
               "    - {id: 10, submit: 70, duration: 200}\n"
               "    - {id: 11, submit: 70, duration: 130, cpus: 1.5, mem: 11G}\n"
               "    - {id: last, submit: 140, duration: 60, mem: 35G}\n"
               "    - {id: 16, submit: 160, duration: 40}\n",
               "last", "done 310 370");
}

/* `first` gathers from 10 and starts at 50. Its reserve would have run out at 110, just when `second` is
 * blocked. */
Test(regressions, a_reserve_that_ended_early_does_not_bar_the_next) {
    assert_job("cluster: {pools: {n: {type: {gpus: 4}}}}\n"
               "queues: {normal: {reserve: 100}, other: {}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 50, limit: 50, gpus: 4}\n"
               "    - {id: first, submit: 10, duration: 100, limit: 100, gpus: 2}\n"
               "    - {id: second, submit: 110, duration: 10, limit: 10, gpus: 4}\n"
               "    - {id: small, submit: 110, duration: 500, limit: 500, gpus: 1, queue: other}\n",
               "small", "done 160 660");
}

/* At 170 `urgent` is the first blocked job, so `last` gathers nothing, and at 210 the shorter job
 * goes first. */
Test(regressions, only_the_first_blocked_job_of_a_queue_reserves) {
    assert_job("cluster: {pools: {n: {type: {gpus: 4}}}}\n"
               "scheduler: {order: sjf}\n"
               "queues: {normal: {reserve: 1h}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 170}\n"
               "    - {submit: 20, duration: 40, cpus: 8}\n"
               "    - {id: urgent, submit: 100, duration: 150, priority: 1}\n"
               "    - {id: last, submit: 100, duration: 100, gpus: 2}\n"
               "    - {id: short, submit: 180, duration: 50, limit: 100, gpus: 4}\n",
               "short", "done 210 260");
}

/* At 100 `short` comes first, and must leave the host to `long`, which is just like it and has been
 * gathering. */
Test(regressions, a_reserving_job_is_not_skipped_with_its_like) {
    assert_job("cluster: {pools: {n: {type: {gpus: 4}}}}\n"
               "scheduler: {order: sjf}\n"
               "queues: {normal: {reserve: 1h}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 100, limit: 100, gpus: 4}\n"
               "    - {id: long, submit: 10, duration: 50, limit: 50, gpus: 4}\n"
               "    - {id: short, submit: 20, duration: 10, limit: 10, gpus: 4}\n"
               "    - {submit: 20, duration: 10, limit: 10, gpus: 4}\n",
               "long", "done 100 150");
}

/* Two GPUs of a-0 are idle but promised to `wide`. Taking b-0 from `victim` keeps that promise. */
Test(regressions, a_job_behind_a_promise_preempts_elsewhere) {
    assert_job("cluster: {pools: {a: {type: {gpus: 4}}, b: {type: {gpus: 1}}}}\n"
               "scheduler: {backfill: easy}\n"
               "queues: {low: {priority: 1}, normal: {priority: 2, preempts: [low]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 100, limit: 100, gpus: 2}\n"
               "    - {id: victim, submit: 0, duration: 500, limit: 500, gpus: 1, queue: low}\n"
               "    - {id: wide, submit: 10, duration: 50, limit: 50, gpus: 4}\n"
               "    - {id: late, submit: 20, duration: 200, limit: 200, gpus: 1}\n",
               "late", "done 20 220 1*b-0");
}

/* Both terms need GPUs of the one host, which are idle together only at 200. A job that ends by then may
 * borrow. */
Test(regressions, a_compound_gathers_for_all_its_terms) {
    assert_job("cluster: {pools: {n: {type: {gpus: 4}}}}\n"
               "queues: {normal: {reserve: 1h, backfill: true}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 200, limit: 200, gpus: 2}\n"
               "    - {submit: 10, duration: 10, bsub: '-R \"1*{span[hosts=1]} + 1*{span[hosts=1]}\" -gpu "
               "num=2:j_exclusive=yes'}\n"
               "    - {id: borrower, submit: 20, duration: 100, limit: 100, gpus: 2}\n",
               "borrower", "done 20 120");
}

/* On the idle cluster `pack` gives it both small hosts first, and the third host's GPU is then over the
 * limit. */
Test(regressions, a_job_that_placement_takes_over_a_limit_is_rejected) {
    assert_job(
        "cluster: {pools: {a: {type: {gpus: 2}, slots: 3}, b: {type: {gpus: 1}, slots: 2, count: 2}}}\n"
        "limits: [{per_user: all, gpus: 2}]\n"
        "workload: {jobs: [{id: wide, submit: 0, duration: 10, bsub: '-n 5 -gpu num=1:j_exclusive=yes'}]}\n",
        "wide", "rejected");
}

/* 54.5 s of work at 1.6 times the speed is 34,062.5 ms. */
Test(regressions, half_a_millisecond_rounds_up) {
    assert_job("cluster: {pools: {n: {type: {gpus: 1}}}}\n"
               "runtime: {gpu_speed: {H100: 1.6}}\n"
               "workload: {jobs: [{id: a, submit: 0, duration: 54.5, gpus: 1}]}\n",
               "a", "done 0 34.063");
}

Test(regressions, a_reserve_that_the_backfill_policy_ignores_is_warned_of) {
    scratch_file("case.yaml", "cluster: {pools: {n: {type: dgx-1}}}\n"
                              "queues: {normal: {reserve: 1h}}\n"
                              "workload: {jobs: [{submit: 0, duration: 1}]}\n");
    assert_contains(shell("gpuqsim run case.yaml --set scheduler.backfill=easy").err,
                    "reserve has no effect");
    cr_assert_str_empty(shell("gpuqsim run case.yaml").err);
}

/* Jobs of a century each, one after another: the 10,002nd starts as the clock passes the limit. */
Test(regressions, jobs_past_the_clocks_limit_are_counted) {
    const json_t *result =
        shell_json("gpuqsim run --hosts 1xdgx-1 --json --set 'workload.generate={jobs: 10010, "
                   "interarrival: 0, duration: 36500d, gpus: 8}'");
    cr_assert_eq(json_at(result, "jobs.done"), 10002);
    cr_assert_eq(json_at(result, "jobs.unscheduled"), 8);
}

/* `gpu` fits, behind a blocked job, until a job in the other partition takes the licence at 40. */
Test(regressions, a_start_in_another_partition_can_strand_gpus) {
    scratch_file("case.yaml",
                 "cluster: {pools: {a: {type: {}}, b: {type: {gpus: 1}}}, resources: {licence: 1}}\n"
                 "queues: {qa: {hosts: [a]}, qb: {hosts: [b]}}\n"
                 "scheduler: {backfill: none}\n"
                 "measure: {to: 100}\n"
                 "workload:\n"
                 "  jobs:\n"
                 "    - {submit: 0, duration: 100, bsub: -q qb -n 1}\n"
                 "    - {submit: 0, duration: 10, bsub: -q qb -n 8}\n"
                 "    - {id: gpu, submit: 0, duration: 10, bsub: '-q qb -gpu num=1 -R rusage[licence=1]'}\n"
                 "    - {submit: 40, duration: 60, bsub: '-q qa -R rusage[licence=1]'}\n");
    const json_t *result = shell_json("gpuqsim run case.yaml --verify --json");
    cr_assert_eq(json_at(result, "idle_gpu_s.policy"), 40);
    cr_assert_eq(json_at(result, "idle_gpu_s.stranded"), 60);
}

/* So many jobs run at once that their records are in several blocks, and are fetched ahead of their ends. */
Test(regressions, a_large_cluster_with_failures_passes_the_audit) {
    const json_t *result =
        shell_json("gpuqsim run --verify --json --hosts 256xdgx-h100 --set scheduler.backfill=easy "
                   "--set cluster.failures.per_1000_host_days=2000 --set 'workload.generate={jobs: 4000, "
                   "load: 1.2, capacity: 2048, "
                   "gpus: {choice: {1: 20, 4: 1, 32: 1}}, duration: {uniform: [10m, 1h]}, limit: {uniform: "
                   "[1, 3], times: duration}}'");
    cr_assert_eq(json_at(result, "jobs.done"), 4000);
    cr_assert(json_at(result, "jobs.restarts") > 0 && json_at(result, "jobs.waited") > 0);
}

/* `picky` wants 5 slots free to start on. It leaves the 4 that `big` is planned on, and need not have 5 then.
 */
Test(regressions, select_is_not_asked_of_a_job_that_is_under_way) {
    assert_job("cluster: {pools: {n: {type: {gpus: 1}}}}\n"
               "scheduler: {backfill: conservative, estimates: exact}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 100, gpus: 1}\n"
               "    - {id: big, submit: 0, duration: 100, gpus: 1, cpus: 4}\n"
               "    - {id: picky, submit: 10, duration: 150, bsub: '-n 1 -R \"select[slots>=5]\"'}\n",
               "picky", "done 10 160");
}

/* The licences allow 4 tasks, for which the host in use has enough idle GPUs; so it is packed there. */
Test(regressions, a_host_is_judged_with_the_tasks_that_shared_resources_allow) {
    assert_job("cluster: {pools: {n: {type: dgx-1, count: 2}}, resources: {licence: 4}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 50, bsub: '-gpu num=1'}\n"
               "    - {id: wide, submit: 30, duration: 200, bsub: '-n 3,9 -R rusage[licence=1/task] -gpu "
               "num=1/task'}\n",
               "wide", "done 30 230 4*n-0");
}

/* `big` has no promised time, but could never have its 3 GPUs on the small host, so `small` may go there. */
Test(regressions, a_job_on_one_host_needs_all_that_it_claims_per_job_there) {
    assert_job("cluster: {pools: {a: {type: {gpus: 2}}, b: {type: {gpus: 4}}}}\n"
               "scheduler: {backfill: easy, reserve_per: {ngpus_physical: job}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 100, gpus: 4}\n"
               "    - {id: big, submit: 10, duration: 10, bsub: '-n 1,2 -R span[hosts=1] -gpu "
               "num=3:j_exclusive=yes'}\n"
               "    - {id: small, submit: 20, duration: 10, gpus: 1}\n",
               "small", "done 20 30 1*a-0");
}

/* At 0 the users tie, so `wide` is first and is short of GPUs. By 40 ann has used more, but no pass has seen
 * that. */
Test(regressions, a_start_in_another_partition_does_not_reorder_this_one) {
    scratch_file("case.yaml",
                 "cluster: {pools: {a: {type: {}}, b: {type: {gpus: 2}}}, resources: {licence: 1}}\n"
                 "queues: {qa: {hosts: [a]}, qb: {hosts: [b]}}\n"
                 "scheduler: {backfill: none, order: fairshare, fairshare: {run_job_factor: 0, "
                 "run_time_factor: 100}}\n"
                 "measure: {to: 100}\n"
                 "workload:\n"
                 "  jobs:\n"
                 "    - {submit: 0, duration: 100, user: ann, queue: qb, gpus: 1}\n"
                 "    - {id: wide, submit: 0, duration: 10, user: ann, queue: qb, gpus: 2}\n"
                 "    - {submit: 0, duration: 10, user: bob, queue: qb, gpus: 1}\n"
                 "    - {submit: 40, duration: 60, bsub: '-q qa -R rusage[licence=1]'}\n");
    const json_t *result = shell_json("gpuqsim run case.yaml --verify --json");
    cr_assert_eq(json_at(result, "idle_gpu_s.shortage"), 100);
}

static double fenced_beside(const char *other_pool, const char *bsub) {
    g_autofree char *yaml =
        g_strdup_printf("cluster: {pools: {own: {type: dgx-a100, mig: dynamic}, other: %s}}\n"
                        "queues: {normal: {hosts: [own]}}\n"
                        "workload:\n"
                        "  jobs:\n"
                        "    - {submit: 0, duration: 100, gpus: 8}\n"
                        "    - {submit: 0, duration: 10, bsub: '%s'}\n",
                        other_pool, bsub);
    scratch_file("case.yaml", yaml);
    return json_at(shell_json("gpuqsim run case.yaml --verify --json"), "idle_gpu_s.fenced");
}

/* The second job waits for 100 s, beside 2 or 8 GPUs that its queue may not use. */
Test(regressions, gpus_are_fenced_just_if_the_job_could_use_them) {
    cr_assert_eq(fenced_beside("{type: {gpus: 2}}", "-n 4 -gpu num=1/task:j_exclusive=yes"), 200);
    cr_assert_eq(fenced_beside("{type: dgx-a100, mig: dynamic}", "-gpu num=1:mig=1"), 800);
    cr_assert_eq(fenced_beside("{type: dgx-a100}", "-gpu num=1:mig=1"), 0);
    cr_assert_eq(fenced_beside("{type: dgx-a100, gpu_workload: vm-passthrough}", "-gpu num=1"), 0);
}

Test(regressions, a_requeued_victim_lifts_a_limit_although_its_gpus_cannot_be_preempted) {
    assert_job("cluster: {pools: {n: {type: dgx-1}}}\n"
               "scheduler: {preemption: {resources: []}}\n"
               "queues: {normal: {}, high: {priority: 30, preempts: [normal]}}\n"
               "limits: [{jobs: 1, count_suspended: false}]\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 20, duration: 90, queue: normal, gpus: 6}\n"
               "    - {id: urgent, submit: 50, duration: 40, queue: high}\n",
               "urgent", "done 50 90 1*n-0");
}

/* Socket 0 has no cores left, so the first instance goes on GPU 1, which is then the fullest. */
Test(regressions, a_mig_instance_counts_its_own_jobs_earlier_ones) {
    scratch_file("case.yaml",
                 "cluster: {pools: {m: {type: {gpus: 2, sockets: 2, cores_per_socket: 4}, mig: dynamic}}}\n"
                 "workload:\n"
                 "  jobs:\n"
                 "    - {submit: 0, duration: 100, bsub: '-n 4 -R affinity[core(1)]'}\n"
                 "    - {submit: 10, duration: 10, bsub: '-R affinity[core(3)] -gpu num=2:mig=2'}\n");
    cr_assert_eq(shell("gpuqsim run case.yaml --verify --jobs-csv jobs.csv").status, 0);
    cr_assert(!strstr(scratch_read("jobs.csv"), "m-0:0"), "%s", scratch_read("jobs.csv"));
    assert_contains(scratch_read("jobs.csv"), "m-0:1");
}

/* Each small job would start in the room that the other has just left, and be given a grace time in turn. */
Test(regressions, two_victims_cannot_take_turns_in_a_preemptors_way) {
    assert_job("cluster: {pools: {n: {type: {}, slots: 4}}}\n"
               "scheduler: {preempt: qos}\n"
               "qos: {normal: {grace_time: 5}, high: {preempts: [normal]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 100, cpus: 2}\n"
               "    - {id: wide, submit: 10, duration: 50, cpus: 4, qos: high}\n"
               "    - {submit: 12, duration: 100, cpus: 2}\n",
               "wide", "done 15 65");
}

/* `second` is preempted at 10 and `first` at 15, when the same jobs have been submitted. */
Test(regressions, preempted_jobs_queue_in_the_order_of_their_requeueing) {
    assert_job("cluster: {pools: {n: {type: {}, slots: 2}}}\n"
               "scheduler: {preempt: {by: qos, youngest_first: true}}\n"
               "qos: {normal: {}, high: {preempts: [normal]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {id: first, submit: 0, duration: 100}\n"
               "    - {id: second, submit: 1, duration: 100}\n"
               "    - {submit: 10, duration: 20, qos: high}\n"
               "    - {submit: 10, begin: 15, duration: 500, qos: high}\n",
               "second", "done 1 130");
}

/* All three hosts are full. */
Test(regressions, of_equally_loaded_hosts_the_first_gives_the_victim) {
    assert_job("cluster: {pools: {n: {type: {}, slots: 1, count: 3}}}\n"
               "scheduler: {placement: first-fit, preemption: {victims: least-loaded-host}}\n"
               "queues: {normal: {}, high: {priority: 30, preempts: [normal]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 5, queue: normal}\n"
               "    - {submit: 0, duration: 100, queue: normal}\n"
               "    - {submit: 0, duration: 100, queue: normal}\n"
               "    - {submit: 5, duration: 100, queue: normal}\n"
               "    - {id: urgent, submit: 10, duration: 10, queue: high}\n",
               "urgent", "done 10 20 1*n-0");
}

Test(regressions, rules_of_two_schedulers_that_would_hide_each_other_are_refused) {
    scratch_file("case.yaml", "cluster: {pools: {n: {type: {}}}}\n"
                              "queues: {normal: {}, high: {priority: 30, preempts: [normal]}}\n"
                              "workload: {jobs: [{submit: 0, duration: 1}]}\n");
    assert_refused(shell("gpuqsim run case.yaml --set scheduler.preempt=tier"), "not both");
    assert_refused(shell("gpuqsim run case.yaml --set scheduler.order=multifactor --set "
                         "scheduler.job_priority.increment=1"),
                   "cannot be used with order: multifactor");
}

/* The suspended job on two hosts keeps nothing. Its record is reused by `first`, which must not be taken for
 * it. */
Test(regressions, a_job_that_was_suspended_leaves_no_stale_candidate_for_preemption) {
    assert_job("cluster: {pools: {n: {type: {}, slots: 1, count: 3}}}\n"
               "scheduler: {preempt: {by: qos, mode: suspend}}\n"
               "qos: {normal: {}, high: {preempts: [normal]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 20, cpus: 2}\n"
               "    - {submit: 0, duration: 500}\n"
               "    - {submit: 10, duration: 10, cpus: 2, qos: high}\n"
               "    - {id: first, submit: 40, duration: 100, cpus: 2, qos: high}\n"
               "    - {submit: 50, duration: 10, cpus: 2, qos: high}\n",
               "first", "done 40 140");
}

/* The job that ends at 320 is ordered by APS, and its user's others by the same fair share. */
Test(regressions, an_end_under_one_order_lowers_the_users_rank_under_another) {
    assert_job("cluster: {pools: {b: {type: {gpus: 2}}}}\n"
               "scheduler: {order: fairshare, dispatch_order: lsf}\n"
               "queues: {normal: {aps: {weight: {proc: 0}}}, high: {run_window: '0:04-0:40'}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 160, user: ann, queue: high, gpus: 0.25}\n"
               "    - {submit: 10, duration: 70}\n"
               "    - {id: small, submit: 20, duration: 70, user: ann, queue: high, priority: 1, gpus: 0.3}\n"
               "    - {submit: 120, duration: 200, user: ann, gpus: 2}\n",
               "small", "done 320 390");
}

/* Its tasks lie 2, 2 and 1, so there are licences enough, though not for three full hosts. */
Test(regressions, a_compute_unit_has_room_for_a_job_that_takes_every_licence) {
    assert_job("cluster: {pools: {n: {type: {}, count: 3}}, resources: {lic: 5}}\n"
               "compute_units: {u: {type: rack, members: [n-0, n-1, n-2]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {id: mpi, submit: 0, duration: 10, bsub: '-n 5 -R \"rusage[lic=1/task] "
               "cu[maxcus=2:pref=minavail] span[ptile=2]\"'}\n",
               "mpi", "done 0 10");
}

/* n-9 is refused to it as a guaranteed host, so the last rack has no room for a segment. */
Test(regressions, a_domains_room_is_measured_in_the_order_in_which_it_is_filled) {
    assert_job(
        "cluster: {pools: {n: {count: 11, domain: {hosts: 4}, type: {cores_per_socket: 6}}}}\n"
        "service_classes: {one: {users: [ann], auto_attach: true}, two: {users: [bo], auto_attach: true}}\n"
        "guarantees: {pool: {type: hosts, shares: {one: 1, two: 30%}}}\n"
        "workload:\n"
        "  jobs:\n"
        "    - {submit: 30, duration: 40, user: bo, cpus: 5}\n"
        "    - {submit: 40, duration: 70, user: bo, cpus: 4}\n"
        "    - {id: wide, submit: 60, duration: 180, user: ann, hosts: 4, segment: 2}\n",
        "wide", "done 60 240");
}

/* The two small hosts are idle, and no room for it. */
Test(regressions, hosts_with_fewer_gpus_are_no_room_for_a_job_over_racks) {
    assert_job("cluster:\n"
               "  pools:\n"
               "    racks: {count: 64, domain: {hosts: 2}, type: {gpus: 4}}\n"
               "    loose: {type: {gpus: 4}}\n"
               "    small: {count: 2, type: {gpus: 2}}\n"
               "workload: {jobs: [{id: wide, submit: 0, duration: 90, gpus: 12}]}\n",
               "wide", "done 0 90");
}

#define ONE_UNIT                                                                                             \
    "cluster: {pools: {n: {type: {}, slots: 1, count: 3}}}\n"                                                \
    "compute_units: {u: {type: rack, members: [n]}}\n"                                                       \
    "queues: {normal: {when_preempted: suspend}, high: {priority: 30, preempts: [normal]}}\n"                \
    "workload:\n"                                                                                            \
    "  jobs:\n"

/* It is suspended from 10, until the job on the unit's third host has ended too, at 50. */
Test(regressions, a_job_with_a_compute_unit_to_itself_resumes_once_the_unit_is_empty) {
    assert_job(ONE_UNIT "    - {id: alone, submit: 0, duration: 100, bsub: '-n 2 -R cu[excl]'}\n"
                        "    - {submit: 10, duration: 20, queue: high, cpus: 2}\n"
                        "    - {submit: 20, duration: 30, queue: high}\n",
               "alone", "done 0 140");
}

Test(regressions, a_job_resumes_when_its_compute_unit_is_opened_from_another_host) {
    assert_job(ONE_UNIT "    - {id: low, submit: 0, duration: 100, bsub: '-m n-2'}\n"
                        "    - {submit: 10, duration: 20, queue: high, bsub: '-m n-0 -R cu[excl]'}\n"
                        "    - {submit: 5, duration: 5, queue: high, bsub: '-m n-2'}\n",
               "low", "done 0 125");
}

/* `stretchy` has a GPU for each task, and could take all four. */
Test(regressions, a_limit_on_gpus_cuts_a_range_of_tasks) {
    assert_job("cluster: {pools: {n: {type: {gpus: 4}}}}\n"
               "qos: {normal: {max_tres_per_user: {gpu: 2}}}\n"
               "workload: {jobs: [{id: stretchy, submit: 0, duration: 10, bsub: '-n 1,4 -gpu "
               "num=1/task:j_exclusive=yes'}]}\n",
               "stretchy", "done 0 10 2*n-0");
}

/* Both are suspended at 10, and from 30 there is room for one. */
Test(regressions, of_queues_that_rank_together_the_earlier_job_resumes_first) {
    assert_job("cluster: {pools: {n: {type: {}, slots: 2}}}\n"
               "queues: {a: {when_preempted: suspend}, b: {when_preempted: suspend}, high: {priority: 30, "
               "preempts: [a, b]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {id: earlier, submit: 0, duration: 100, queue: b}\n"
               "    - {submit: 5, duration: 100, queue: a, priority: 9}\n"
               "    - {submit: 10, duration: 20, queue: high}\n"
               "    - {submit: 10, duration: 500, queue: high}\n",
               "earlier", "done 0 120");
}

/* Three of the nine hosts must stay idle, so `last` needs a victim. That the victim's host has just taken a
 * job is no reason to wait, since it goes elsewhere. */
Test(regressions, a_hold_on_other_hosts_does_not_keep_a_job_from_preempting) {
    static const char yaml[] =
        "cluster: {pools: {a: {count: 8, domain: {hosts: 3}, type: {cores_per_socket: 6}}, b: {type: {}}}}\n"
        "scheduler: {accept_interval: 15, skip: false}\n"
        "queues: {low: {}, normal: {priority: 20, preempts: [low], hosts: [a]}}\n"
        "service_classes: {one: {users: [ann]}, two: {users: [bo]}}\n"
        "guarantees: {pool: {type: hosts, shares: {one: 1, two: 2}}}\n"
        "workload:\n"
        "  jobs:\n"
        "    - {submit: 0, duration: 30, queue: low, cpus: 4}\n"
        "    - {submit: 0, duration: 80, cpus: 8}\n"
        "    - {submit: 10, duration: 130, cpus: 8}\n"
        "    - {id: last, submit: 10, duration: 5, cpus: 8}\n";
    assert_job(yaml, "last", "done 10 15");
}

/* Its one block of three and the task that is left over fill the only idle host. */
Test(regressions, a_compute_unit_needs_no_room_for_the_rest_of_a_short_last_block) {
    assert_job("cluster: {pools: {n: {count: 2, type: {gpus: 4}}}}\n"
               "compute_units: {u: {type: rack, members: [n-0]}, v: {type: rack, members: [n-1]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 0, duration: 100, gpus: 4}\n"
               "    - {id: odd, submit: 0, duration: 10, bsub: '-n 4 -R \"cu[pref=config] span[block=3]\" "
               "-gpu num=1/task:j_exclusive=yes'}\n",
               "odd", "done 0 10 4*n-1");
}

/* The victim keeps the cores that are reserved for `wide` from 640, but `brief` is over long before. */
Test(regressions, a_preemptor_is_not_refused_for_a_reservation_that_it_does_not_meet) {
    assert_job("cluster: {pools: {a: {type: {sockets: 2, gpus: 4}, slots: 3}, b: {type: {}}}}\n"
               "scheduler: {backfill: conservative, preemption: {resources: []}, skip: false}\n"
               "queues: {normal: {when_preempted: suspend}, high: {priority: 30, preempts: [normal]}}\n"
               "reservations: {demo: {hosts: [b-0], from: 60, to: 640, users: [ann]}}\n"
               "workload:\n"
               "  jobs:\n"
               "    - {submit: 10, duration: 190, bsub: '-m a-0'}\n"
               "    - {submit: 30, duration: 150, limit: 240, bsub: '-n 2 -m a-0 -R affinity[socket(1)] "
               "-gpu num=4:j_exclusive=yes'}\n"
               "    - {id: wide, submit: 31, duration: 50, queue: high, bsub: '-n 3 -R "
               "\"affinity[thread(1)] span[ptile=2]\"'}\n"
               "    - {id: brief, submit: 160, duration: 30, limit: 90, queue: high}\n",
               "brief", "done 160 190");
}
