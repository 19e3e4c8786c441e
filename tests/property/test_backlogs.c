/* Some shortcuts are taken only with more hosts and a deeper backlog than the reference can bear. There the
 * engine is held to its own schedule under `scheduler.skip: false`, and to the audit. */
#include "tests/reference/random_writer.h"
#include "tests/reference/seeds.h"
#include "tests/support/support.h"

static void write_workload(const Writer *writer, int hosts) {
    g_string_append_printf(writer->yaml,
                           "cluster: {pools: {gpu: {type: dgx-h100, count: %d}}}\n"
                           "workload:\n  generate:\n    jobs: %d\n    capacity: %d\n",
                           hosts, 150 + 3 * hosts, 8 * hosts);
    put(writer, "    load: <1.2;2;4>\n"
                "    user: {zipf: {count: 12, exponent: 1}}\n"
                "    duration: {lognormal: {median: <2m;20m>, sigma: <0.8;1.6>}, max: 1d}\n"
                "    queue: {choice: {high: 0.15, normal: 0.5, low: 0.35}}\n"
                "    gpus: {choice: {1: 40, 2: 12, 4: 10, 8: 20, 16: 6, 32: 2<;;, 12: 4;, 0.5: 10>}}\n");
    put_sometimes(writer, 92, "    limit: {uniform: [<1;1.2>, 4], times: duration}\n");
    put_sometimes(writer, 30, "    mem: {loguniform: [4G, 1500G]}\n");
    put_sometimes(writer, 20, "    cpus: {choice: [8, 32, 64]}\n");
}

static void backlogs_agree(const char *policy) {
    for (uint32_t seed = seeds_first(); seed < seeds_first() + seeds_count() / 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) yaml = g_string_new(NULL);
        const Writer writer = {random, yaml, 0};
        g_string_append_printf(yaml, "seed: %u\n", seed);
        put(&writer, policy);
        write_workload(&writer, seed % 10 == 3 ? 70 : between(&writer, 5, 20));
        g_autoptr(GError) error = NULL;
        g_autoptr(Trial) trial = contest_load(yaml->str, &error);
        cr_assert(trial, "%s\n%s", error->message, yaml->str);
        g_autofree char *complaint = contest_without_skipping(trial, yaml->str);
        cr_assert(!complaint, "%s\n%s", complaint, yaml->str);
    }
}

#define PLAIN_QUEUES "queues: {high: {<;priority: 80>}, normal: {}, low: {}}\n"
#define PREEMPTING_QUEUES                                                                                    \
    "queues: {high: {priority: 80, preempts: [low<;, normal>]}, normal: {priority: 50, preempts: [low]}, "   \
    "low: {priority: 10<;, when_preempted: suspend>}}\n"

Test(backlogs, conservative) {
    backlogs_agree("scheduler: {backfill: conservative, depth: <6;32>, placement: "
                   "<pack;spread;slurm;best-fit>}\n" PLAIN_QUEUES);
}

Test(backlogs, slurm) {
    backlogs_agree(
        "scheduler: {backfill: slurm, placement: <slurm;slurm;pack>, order: <fifo;sjf>, "
        "loops: {bf_interval: <30;300>, bf_resolution: <1;60;600>, bf_window: <2h;1d>}}\n" PLAIN_QUEUES);
}

Test(backlogs, preemption) {
    backlogs_agree(
        "scheduler: {backfill: <easy;easy;greedy>, placement: <pack;least-loaded>, preemption: "
        "{resources: [ngpus_physical<;, mem>], victims: <latest;least-loaded-host;least-run-time>}}\n"
        "runtime: {checkpoint: 5m}\n" PREEMPTING_QUEUES);
}

Test(backlogs, slot_reservation) {
    backlogs_agree("scheduler: {order: <fifo;fairshare>}\n"
                   "queues:\n"
                   "  high: {priority: 80, reserve: <10m;2h>, backfill: true<;, preempts: [low]>}\n"
                   "  normal: {priority: 50, reserve: 2h, backfill: <true;false>}\n"
                   "  low: {priority: 10, reserve: <10m;2h>, backfill: true}\n"
                   "limits: [{per_user: all, gpus: <32;64>}]\n");
}

Test(backlogs, scores) {
    backlogs_agree("scheduler: {backfill: easy, placement: <fgd;dot-product;gpu-packing>}\n" PLAIN_QUEUES);
}

/* Each equivalence class then has a subqueue for each user, and the iterator merges them. */
Test(backlogs, limits_for_each_user) {
    backlogs_agree("scheduler: {backfill: easy, order: <fifo;fifo;sjf;fairshare>}\n"
                   "limits: [{per_user: all, gpus: <32;64>}]\n" PLAIN_QUEUES);
}
