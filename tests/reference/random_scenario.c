#include "tests/reference/random_writer.h"

static const SiteWriter *const sites[] = {&lsf_writer, &slurm_writer, &quota_writer, NULL};

#define EACH_SITE for (const SiteWriter *const *site = sites; *site; site++)

static void write_pool(const Writer *writer, const char *type) {
    const bool alike = writer->features & WITH_GPUS_ONLY;
    put(writer, "      type: ");
    put(writer, alike ? "{sockets: 2, gpus: 4}\n" : type);
    put_sometimes(writer, alike ? 0 : 30, "      slots: <3;4;6;12>\n");
    put_with(writer, WITH_HOST_RULES, 40, "      <weight: #1-3#;rented: true>\n");
    put_with(writer, WITH_CONSUMABLES, 80, "      resources: {scratch: #2-6#}\n");
    put_with(writer, WITH_CLOUD, 50,
             "      elastic: {max: #1-3#, boot: #0-9#0, idle: #0-9#0, after: <0;0;30>}\n");
}

static void write_cluster(const Writer *writer) {
    put(writer, "cluster:\n  pools:\n    a:\n");
    put(writer, writer->features & WITH_MANY_HOSTS                    ? "      count: #63-68#\n"
                : writer->features & (WITH_MORE_HOSTS | WITH_DOMAINS) ? "      count: #5-11#\n"
                                                                      : "      count: <1;2;2;3>\n");
    put_with(writer, WITH_DOMAINS, 100, "      domain: {hosts: #2-4#, rule: <required;preferred>}\n");
    write_pool(writer, "{sockets: 2, cores_per_socket: <3;4>, "
                       "threads_per_core: <1;2>, "
                       "mem: 64G, gpus: <2;4;4>, gpu_model: <A100;H100>, links: <none;switch>}\n");
    put(writer, "    b:\n      count: #1-2#\n      labels: [fast]\n");
    write_pool(writer, "<{base: minsky, "
                       "cores_per_socket: 4, mem: 64G};"
                       "{base: dgx-1, cores_per_socket: 6, mem: 96G};{gpus: 4, gpu_model: V100, mem: "
                       "48G};{gpus: 2, gpu_model: A100}>\n");
    put_sometimes(writer, writer->features & WITH_GPUS_ONLY ? 0 : 30,
                  "    c: {type: {cores_per_socket: 6, mem: 32G}}\n");
    put_with(writer, WITH_PIECES, 100,
             "    m: {type: {<gpus: 1;gpus: 2, sockets: 2, cores_per_socket: 4>, gpu_model: H100}, mig: "
             "<dynamic;dynamic;dynamic;[3g.40gb, 2g.20gb, "
             "1g.10gb, 1g.10gb]>}\n");
    put_with(writer, WITH_PIECES, 100,
             "    v: {type: {gpus: 2, gpu_model: H100}, gpu_workload: vm-vgpu}\n"
             "    w: {type: {gpus: 1, gpu_model: H100}, gpu_workload: vm-passthrough}\n");
    put_with(writer, WITH_CLOUD, 30,
             "    d: {type: cx2-32x64, count: 5, slots: 2, dedicated: {placement: <spread;pack>}}\n");
    put_with(writer, WITH_CONSUMABLES, 100, "  resources: {license: #2-5#}\n");
    put_with(writer, WITH_CALENDAR, 50,
             "  hosts: {<a-0;b-0>: {window: '<0:09-0:03;0:02-0:30;0:00-0:05 0:08-0:12>'}}\n");
    /* With jobs that are held for good, a run would go through two weeks of failures. */
    put_with(writer, WITH_CHANCE,
             writer->features & (WITH_TRES_LIMITS | WITH_QUOTAS | WITH_GUARANTEES | WITH_LSF_TIME) ? 0 : 60,
             "  failures: {per_1000_host_days: <20000;100000>, repair: #1-20#0}\n");
    if (!with(writer, WITH_OUTAGES, 100))
        return;
    put(writer, "  events:\n");
    for (int i = between(writer, 1, 3); i > 0; i--)
        put(writer, "    - {at: #1-60#0, down: <a-0;a-0;b-0;b>, for: #1-20#0}\n");
    put_sometimes(writer, 40, "    - {at: #1-50#0, add: <a;b>, count: #1-2#}\n");
    put_with(writer, WITH_CHANCE, 20, "    - {at: #1-50#0, down: a-0}\n");
}

static void write_scheduler(const Writer *writer) {
    put(writer, "scheduler:\n");
    put(writer, writer->features & WITH_SLURM_LOOPS ? "  backfill: slurm\n"
                : with(writer, WITH_RESERVE, 80)    ? "  backfill: greedy\n"
                                                 : "  backfill: <none;greedy;easy;easy;easy;conservative>\n");
    put(writer, writer->features & WITH_QUOTAS        ? "  order: fifo\n"
                : writer->features & WITH_MULTIFACTOR ? "  order: multifactor\n"
                : with(writer, WITH_FAIRSHARE, 70)    ? "  order: fairshare\n"
                                                      : "  order: <fifo;fifo;sjf>\n");
    put(writer, with(writer, WITH_CHANCE, 30)
                    ? "  placement: <random;best-fit;dot-product;gpu-packing;gpu-clustering;fgd>\n"
                : with(writer, WITH_HOST_RULES, 70) ? "  placement: <least-loaded;slurm>\n"
                                                    : "  placement: <pack;spread;first-fit>\n");
    put_with(writer, WITH_HOST_RULES, 30,
             "  <consumable_mem: false;allocation_unit: core;default_order: slots>\n");
    put(writer, "  depth: <1;2;4;32>\n");
    put_sometimes(writer, 25, "  estimates: exact\n");
    put_with(writer, WITH_LSF, 30, "  gpu_req_merge: true\n");
    put_with(writer, WITH_RARE_LSF, 30, "  reserve_per: {<ngpus_physical;mem>: <task;job>}\n");
    put_with(writer, WITH_SHARING, 70, "  mps: {prefer: <idle;join>, max_clients: <auto;4;6>}\n");
    put_with(writer, WITH_RESERVE, 20, "  never_gather: [<mem;ngpus_physical>]\n");
    if (with(writer, WITH_FAIRSHARE | WITH_LSF_ORDER, 80)) {
        put(writer,
            "  fairshare: {shares: {u1: #1-3#, <default;others>: #1-2#}, cpu_time_factor: <0;0.7;20>, "
            "run_time_factor: <0;0.7;30>, run_job_factor: <0;3;3>, gpu_run_time_factor: <0;10>, hist_hours: "
            "<0;0.1;5>");
        put_with(writer, WITH_LSF_ORDER, 60,
                 ", accounting: <held;lsf>, hist_run_time: <true;false>, "
                 "gpu_hist_run_time: <true;false>, run_time_decay: <true;false>");
        put(writer, "}\n");
    }
    EACH_SITE(*site)->scheduler(writer);
}

static void write_queue(const Writer *writer, const char *name, const char *head) {
    g_string_append_printf(writer->yaml, "  %s:\n", name);
    put(writer, head);
    EACH_SITE(*site)->queue(writer, name);
    put_with(writer, WITH_PARTITIONS, 70,
             writer->features & WITH_PIECES ? "    hosts: [<a;b;a, m, v, w;a-0, b, m>]\n"
                                            : "    hosts: [<a;b;a;b;a-0, b>]\n");
    put_with(writer, WITH_SHARING, 15,
             "    gpu_req: '<j_exclusive=no;mode=exclusive_process:mps=per_gpu,share>'\n");
    put_with(writer, WITH_FAIRSHARE, writer->features & WITH_LSF_ORDER ? 0 : 25,
             "    shares: {u2: #1-4#, default: 1}\n");
    put_with(writer, WITH_HOST_RULES, 25,
             "    <lln: true;whole_hosts: true;cpus_per_gpu: 2;default_mem: {per_gpu: 12G}>\n");
    put_with(writer, WITH_RESERVE, 60, "    reserve: <50;120;1h>\n");
    put_with(writer, WITH_RESERVE, 50, "    backfill: true\n");
    put_with(writer, WITH_CALENDAR, 25, "    window: '<0:07-0:02;0:04-0:40>'\n");
}

static void write_policy(const Writer *writer) {
    put(writer, "queues:\n");
    write_queue(writer, "low", "    priority: 10\n");
    if (with(writer, WITH_PREEMPTION, 100) && !(writer->features & (WITH_QOS_PREEMPTION | WITH_QUOTAS))) {
        write_queue(writer, "normal", "    priority: 20\n    preempts: [<low;>]\n");
        write_queue(writer, "high", "    priority: 30\n    preempts: [<low;normal;low, normal>]\n");
    } else {
        write_queue(writer, "normal",
                    writer->features & WITH_QUOTAS ? "    priority: 10\n" : "    priority: <10;20>\n");
        write_queue(writer, "high",
                    writer->features & WITH_QUOTAS ? "    priority: <10;10;30>\n"
                                                   : "    priority: <20;30>\n");
    }
    put_with(writer, WITH_CALENDAR, 100,
             "reservations:\n  demo: {hosts: [<a-0;a;b-0>], from: #5-30#0, to: #31-70#0, users: [u1, u2]}\n");
    put_with(writer, WITH_LIMITS, 100, "limits:\n");
    for (int i = with(writer, WITH_LIMITS, 100) ? between(writer, 1, 2) : 0; i > 0; i--) {
        put(writer,
            "  - {<per_user: all;per_user: all;users: [u1, u2];per_queue: all;queues: [normal];projects: [p];"
            "per_host: all;per_user: all, per_host: [a]>, <gpus: #4-8#;gpus: #4-8#;slots: #5-10#;jobs: "
            "#1-3#;mem: #4-9#0G>");
        put_with(writer, WITH_SUSPENSION, 50, ", count_suspended: false");
        put(writer, "}\n");
    }

    EACH_SITE(*site)->top(writer);
    put_with(writer, WITH_HOST_RULES, 100,
             writer->features & (WITH_MORE_HOSTS | WITH_DOMAINS)
                 ? "compute_units: {u: {type: rack, members: [a-0, a-1, a-2]}, v: {type: rack, members: "
                   "[a-3, a-4]}, w: {type: rack, members: [b]}}\n"
                 : "compute_units: {u: {type: rack, members: [a]}, w: {type: rack, members: [b]}}\n");
    put(writer, "runtime:\n");
    put_with(writer, WITH_DOMAINS, 50, "  cross_domain_penalty: 1.5\n");
    put(writer, with(writer, WITH_SPEEDS, 85) ? "  contention: true\n" : "  contention: false\n");
    put_with(writer, WITH_SPEEDS, 50, "  mps_gain: <1.25;1.6>\n");
    put_with(writer, WITH_SPEEDS, 50, "  gpu_speed: {V100: <0.5;1>, A100: <1.25;2>, H100: 3.2}\n");
    put_with(writer, WITH_SPEEDS, 40, "  no_link_penalty: <1.5;2>\n");
    put_with(writer, WITH_SPEEDS, 40, "  cross_host_penalty: <1.1;2>\n");
    put_with(writer, WITH_CLOUD, 40, "  noisy_neighbor: 1.2\n");
    put_with(writer, WITH_PREEMPTION | WITH_OUTAGES | WITH_CHANCE, 60, "  checkpoint: <10;25;60>\n");
    put_with(writer, WITH_PREEMPTION | WITH_OUTAGES | WITH_CHANCE, 40, "  restart_cost: <5;20>\n");
    put_with(writer, WITH_PREEMPTION | WITH_OUTAGES, 30, "  requeue_delay: <10;35>\n");

    put_with(writer, WITH_SPEEDS, 20, "  over_time_limit: <5;30;unlimited>\n");
    put_sometimes(writer, 10, "measure: {from: #0-20#0, to: <last_submit;last_end;#21-90#0>}\n");
}

static void write_plain_request(const Writer *writer) {
    if (with(writer, WITH_SLOTS_ONLY, 100))
        put(writer,
            writer->features & WITH_MANY_HOSTS ? ", cpus: <2;7;#9-30#;30>" : ", cpus: <1;2;4;#1-8#;#1-16#>");
    else if (with(writer, WITH_GPUS_ONLY, 100))
        put(writer, ", gpus: <1;2;4;4;8;8;12;#1-16#>");
    else if (with(writer, WITH_MANY_HOSTS, 70))
        put(writer, ", gpus: <8;12;16;#9-40#;40>");
    else if (with(writer, WITH_DOMAINS, 15))
        put(writer, ", hosts: 4, gpus: 8, segment: 2");
    else if (with(writer, WITH_MORE_HOSTS | WITH_DOMAINS, 30))
        put(writer, ", gpus: #4-14#");
    else if (with(writer, WITH_PIECES, 15))
        put(writer, ", vm: <H100XM-20C;H100XM-20C;H100XM-40C;passthrough, gpus: 1>");
    else if (with(writer, WITH_PIECES, 50))
        put(writer, ", gpus: <0.25;0.3;0.5;0.75><;;, cpus: 0.5>");
    else if (chance(writer, 20))
        put(writer, ", cpus: <1;2;3;5;8;11;1.5>");
    else if (chance(writer, 10))
        put(writer, ", hosts: 2, gpus: <2;4>, cpus: <2;3;4>");
    else
        put(writer, ", gpus: <1;1;1;1;2;2;2;2;3;4;4;5;6;8><;;;, cpus: #1-7#><;;;;;;;, gpu_model: A100|V100>");
}

static void write_gpu_option(const Writer *writer) {
    if (with(writer, WITH_PIECES, 40)) {
        put(writer, " -gpu num=<1;1;2>:mig=<1;1;2;3;4;7>");
    } else if (with(writer, WITH_SHARING, 35)) {
        put(writer, " -gpu num=<1;1;2>:mode=exclusive_process:mps=<yes;per_gpu>,share");
    } else if (with(writer, WITH_SHARING, 60)) {
        put(writer, " -gpu "
                    "num=<1;1;2;3;1/"
                    "task>:j_exclusive=no<;;:gpack=yes><;;:gmem=7G;:gmem=30G><;;;:mps=yes,share;:mps=yes>");
    } else if (chance(writer, 80)) {
        put(writer,
            " -gpu num=<1;1;1;2;2;2;3;4;1/task;1/task;2/task>:<j_exclusive=yes;mode=exclusive_process>");
        put_sometimes(writer, 30,
                      "<:glink=yes;:gtile=1;:gtile=2;:gtile=!;:gmodel=A100;:gmem=20G;:mps=per_socket>");
        put_with(writer, WITH_AFFINITY, 15, ":aff=no");
    }
}

static void write_resource_option(const Writer *writer) {
    put(writer, " -R \"");
    put_with(writer, WITH_RARE_LSF, 15, "select[<fast;!fast;ngpus^1;mem^30000;ngpus_excl_p==0;slots!=3>] ");
    put_with(writer, WITH_RARE_LSF, 10, "order[<slots;-slots;mem>] ");
    if (with(writer, WITH_CONSUMABLES, 50))
        put(writer, "rusage[<scratch=#1-3#;scratch=1/task;license=#1-2#;license=1/task;mem=20G:license=1>] ");
    else if (with(writer, WITH_RARE_LSF, 10))
        put(writer, "rusage[mem=40G || mem=10G] ");
    else
        put_sometimes(writer, 25, "rusage[mem=<10G;30G;8G/task>] ");
    put_with(writer, WITH_HOST_RULES, 30,
             with(writer, WITH_CHANCE, 50)
                 ? "cu[<balance;usablecuslots=2;excl>] "
                 : "cu[<pref=minavail;pref=maxavail;maxcus=1;maxcus=2:pref=minavail;bestfit>] ");
    put_with(writer, WITH_AFFINITY, 60, "affinity[<core(1);core(1);core(2);thread(1);thread(3);socket(1)>] ");
    put(writer, with(writer, WITH_RARE_LSF, 40)
                    ? "<span[block=2];span[block=3];span[stripe];span[stripe=2];same[model]>\""
                    : "<select[type==any];span[hosts=1];span[ptile=1];span[ptile=2]>\"");
}

static void write_bsub(const Writer *writer, int job) {
    put(writer, ", bsub: '");
    if (with(writer, WITH_RARE_LSF, 8)) {
        put(writer, "-R \"#1-2#*{rusage[mem=20G]} + #1-4#*{<span[ptile=2];select[fast];span[hosts=1]>}\"");
    } else {
        put(writer, with(writer, WITH_MANY_HOSTS, 60) ? "-n #6-24#"
                    : with(writer, WITH_RARE_LSF, 20) ? "-n #1-3#,#4-9#"
                                                      : "-n <1;1;1;1;2;2;2;3;4;5>");
        if (chance(writer, 65))
            write_resource_option(writer);
    }
    write_gpu_option(writer);
    put_with(writer, WITH_RARE_LSF, 15, "< -x; -m \"a b+1\"; -m \"a-0+2 others\"; -m b>");
    put_with(writer, WITH_CALENDAR, 15, " -U demo");
    put_with(writer, WITH_LSF_TIME, 10, " -t 0:1#0-9#");
    put_with(writer, WITH_DEPENDENCIES, 15, " -J \"sweep[1-#2-4#]<;%1;%2>\"");
    if (job > 2 && with(writer, WITH_DEPENDENCIES, 30)) {
        put(writer, " -w \"<done;done;ended;started;exit>");
        g_string_append_printf(writer->yaml, "(%d)", between(writer, 1, job - 1));
        put(writer, "<;;; && done(1); || started(2); && !started(2)>\"");
    }
    put(writer, "'");
}

/* Who asks for what. True if the request is a plain one. */
static bool write_kind(const Writer *writer, int job, bool ranked) {
    put(writer, writer->features & WITH_LSF_ORDER ? ", user: u#1-5#" : ", user: <u1;u1;u2;u3>");
    if (ranked) {
        put(writer, ", queue: <low;normal;normal;high>");
        put_sometimes(writer, writer->features & (WITH_LSF_ORDER | WITH_QUOTAS) ? 40 : 10,
                      ", priority: #1-2#");
    }
    put_with(writer, WITH_LIMITS, 40, ", project: p");
    put_with(writer, WITH_SPEEDS, 60, ", gpu_util: <0.25;0.5;0.8>");
    put_with(writer, WITH_SPEEDS, 25, ", ran_on: <A100;A100;v100;T4>");
    EACH_SITE
    if ((*site)->job)
        (*site)->job(writer);
    const bool plain = !with(writer, WITH_LSF, 70);
    if (plain)
        write_plain_request(writer);
    else
        write_bsub(writer, job);
    return plain;
}

/* The engine's shortcuts are about jobs that are alike, so most scenarios have only a few kinds of job. */
static void write_jobs(const Writer *writer) {
    const int size = writer->features & WITH_MANY_HOSTS ? 3 : writer->features & WITH_MORE_HOSTS ? 2 : 1;
    const bool ranked = chance(writer, 75) || writer->features & WITH_QUOTAS;
    const int count = size * between(writer, 16, 44), unknown_percent = chance(writer, 70) ? 0 : 20;
    const int kinds = chance(writer, 60) ? between(writer, 2, 7) : 1000,
              mem_percent = 35 * between(writer, 0, 2);
    const int gap = between(writer, 1, 4);
    const uint32_t first_kind = g_rand_int(writer->random);
    put(writer, "workload:\n  jobs:\n");
    for (int job = 1, submit = 0; job <= count; job++) {
        submit += chance(writer, 100 - 50 / size) ? 0 : 10 * between(writer, 1, gap);
        const int duration = chance(writer, 6) ? 0 : 10 * between(writer, 1, 20);
        g_string_append_printf(writer->yaml, "    - {id: %d, submit: %d, duration: %d", job, submit,
                               duration);
        const int limit = duration + 10 * between(writer, -1, 12);
        if (!chance(writer, unknown_percent))
            g_string_append_printf(writer->yaml, ", limit: %d", MAX(10, limit));
        put_sometimes(writer, 20, ", estimate: #1-15#0");
        put_sometimes(writer, 5, ", begin: #1-50#0");
        g_autoptr(GRand) random = g_rand_new_with_seed(first_kind + (uint32_t)between(writer, 1, kinds));
        if (write_kind(&(Writer){random, writer->yaml, writer->features}, job, ranked) &&
            !(writer->features & (WITH_SLOTS_ONLY | WITH_GPUS_ONLY)))
            put_sometimes(writer, mem_percent, ", mem: #1-50#G");
        put(writer, "}\n");
    }
}

/* Leaves out what the reference cannot do beside other features. Such scenarios are still drawn WITH_CHANCE.
 */
static Feature within_reference(Feature features) {
    static const struct {
        Feature beside, dropped;
    } gaps[] = {
        {WITH_SLURM_LOOPS | WITH_MULTIFACTOR | WITH_TRES_LIMITS | WITH_QOS_PREEMPTION,
         WITH_LSF | WITH_CALENDAR | WITH_FAIRSHARE | WITH_LSF_ORDER | WITH_SUSPENSION | WITH_LSF_TIME |
             WITH_GUARANTEES},
        {WITH_DOMAINS | WITH_HOST_RULES, WITH_RARE_LSF}, /* stripes, ranges and compounds over domains */
        {WITH_CLOUD, WITH_RESERVE},
        {WITH_GUARANTEES, WITH_CLOUD | WITH_PREEMPTION},
        {WITH_LSF_ORDER, WITH_DEPENDENCIES},
    };
    for (size_t i = 0; !(features & WITH_CHANCE) && i < G_N_ELEMENTS(gaps); i++)
        features &= features & gaps[i].beside ? ~gaps[i].dropped : features;
    return features;
}

char *random_scenario(uint32_t seed, Feature always, Feature maybe) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const uint64_t drawn = g_rand_int(random);
    const Writer writer = {random, g_string_new(NULL),
                           within_reference(always | (maybe & (drawn | drawn >> 19 << 32)))};
    g_string_append_printf(writer.yaml, "seed: %u\n", seed);
    write_cluster(&writer);
    write_scheduler(&writer);
    write_policy(&writer);
    write_jobs(&writer);
    return g_string_free(writer.yaml, FALSE);
}

char *random_mixture(uint32_t seed, Feature also) {
    const Feature lsf = WITH_LSF_ORDER | WITH_SUSPENSION | WITH_LSF_TIME | WITH_GUARANTEES;
    const Feature slurm = WITH_SLURM_LOOPS | WITH_MULTIFACTOR | WITH_TRES_LIMITS | WITH_QOS_PREEMPTION;
    const Feature common = WITH_ALL_POLICIES | WITH_CLOUD | WITH_DOMAINS | WITH_HOST_RULES;
    const Feature of_site[] = {common, common | lsf, common | slurm, common | lsf | slurm,
                               (common | WITH_QUOTAS) & ~WITH_FAIRSHARE};
    return random_scenario(seed, also, of_site[seed % G_N_ELEMENTS(of_site)]);
}
