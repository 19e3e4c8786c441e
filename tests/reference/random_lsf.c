/* The keys of docs/lsf-policy.md. */
#include "tests/reference/random_writer.h"

static void write_spared(const Writer *writer, const char *indent) {
    if (!with(writer, WITH_SUSPENSION, 25))
        return;
    put(writer, indent);
    put(writer, chance(writer, 20)
                    ? "preempt_delay: <15;40>\n"
                    : "no_preempt: {<run_time: 45;run_percent: 50;finish_time: 45;finish_percent: 40;"
                      "interval: 25;total_time: 30;count: 1>}\n");
}

static void write_scheduler(const Writer *writer) {
    put_with(writer, WITH_LSF_ORDER, 70, "  dispatch_order: lsf\n");
    put_with(writer, WITH_LSF_ORDER, writer->features & (WITH_MULTIFACTOR | WITH_QOS_PREEMPTION) ? 0 : 40,
             "  job_priority: {max: 4, increment: #1-2#, interval: <25;60>}\n");
    put_with(writer, WITH_SUSPENSION, 85,
             "  preemption: {resources: [<all;all;;mem;ngpus_physical;mem, ngpus_physical>], "
             "spare: [<;;;exclusive;backfill>], victims: <latest;least-loaded-host;least-run-time>}\n");
    write_spared(writer, "  ");
    put_with(writer, WITH_LSF_TIME, 25, "  accept_interval: <5;15>\n");
    put_with(writer, WITH_LSF_TIME, writer->features & WITH_SLURM_LOOPS ? 0 : 30, "  interval: <7;30>\n");
    put_with(writer, WITH_LSF_TIME, 60, "  reservation_rules: lsf\n");
}

static void write_order(const Writer *writer, const char *name) {
    const bool parent = g_str_equal(name, "normal");
    const bool shares = with(writer, WITH_LSF_ORDER, parent ? 70 : 30);
    if (shares)
        put(writer, "    shares: {<eng: #1-4#, ops: #1-4#;eng: 1, others: 1;eng@: 2, default: 1;u2: 3, "
                    "default: 1>}\n");
    if (with(writer, WITH_LSF_ORDER, parent ? 35 : 0)) {
        put(writer, "    aps: {queues: [<;low;low, high>], weight: {proc: <0;1;-1>, mem: <0;0.001>, "
                    "jpriority: <0;2;10>, "
                    "qpriority: <0;0.5>, work: <1;2>");
        put_sometimes(writer, shares ? 70 : 0, ", fs: <10;100>");
        put(writer, "}<;;, limit: {proc: 3};, limit: {work: 20}><;;, grace_period: {proc: 30};, "
                    "grace_period: {work: 45}>}\n");
    } else if (shares && parent && chance(writer, 40)) {
        put(writer, "    fairshare: {queues: [<low;high;low, high>], dispatch_order: <user;queue>}\n");
    } else if (shares) {
        put_sometimes(writer, 20, "    fairshare: {run_job_factor: 1, hist_hours: 0.05}\n");
    }
}

static void write_queue(const Writer *writer, const char *name) {
    write_order(writer, name);
    put_with(writer, WITH_SUSPENSION, 90, "    when_preempted: <suspend;suspend;suspend;kill;requeue>\n");
    put_with(writer, WITH_SUSPENSION | WITH_LSF_TIME, 15, "    migrate_after: <20;70>\n");
    write_spared(writer, "    ");
    put_with(writer, WITH_CHANCE, writer->features & WITH_CLOUD ? 40 : 0, "    elastic_account: <one;two>\n");
    put_with(writer, WITH_LSF_TIME, 40, "    gathers: [<;mem;ngpus_physical>]\n");
    put_with(writer, WITH_LSF_TIME, 10, "    accept_interval: <0;25>\n");
    put_with(writer, WITH_LSF_TIME, 35,
             "    run_window: '<0:07-0:02;0:04-0:40;0:00-0:03 0:05-0:08 0:10-23:00>'\n"
             "    when_closed: <suspend;suspend;requeue;kill>\n    ignore_deadline: <true;true;false>\n");
}

static void write_top(const Writer *writer) {
    put_with(writer, WITH_LSF_ORDER, 100, "groups: {chip: [u1, u2], eng: [chip, u3], ops: [u4, u5]}\n");
    put_with(
        writer, WITH_LSF_ORDER, 75,
        "group_shares: {eng: {chip: #1-3#, u3: #1-3#}<;, chip: {u1: #1-2#, u2: 1}><;, ops: {default: 1}>}\n");
    put_with(writer, WITH_LSF_ORDER, 15,
             "host_partitions: {p: {hosts: [<a;all>], shares: {eng: 2, default: 1}}}\n");
}

const SiteWriter lsf_writer = {write_scheduler, write_queue, write_top, NULL};
