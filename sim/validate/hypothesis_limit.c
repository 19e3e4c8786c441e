/* A limit that the scenario lacks: a job was left waiting whenever its start would have taken its user, or
 * its queue, or the whole cluster, past the most that they ever held. */
#include "sim/validate/hypothesis.h"

typedef enum {
    HELD_GPUS,
    HELD_JOBS,
    HELD_SLOTS,
    HELD_KINDS,
} HeldKind;

static const char *const held_keys[HELD_KINDS] = {"gpus", "jobs", "slots"};

typedef struct {
    Amount of[HELD_KINDS];
} Held;

/* Whose jobs a limit counts together. */
typedef struct {
    Grouping grouping; /* GROUPINGS for everybody's */
    bool per_queue;    /* and within one queue */
    const char *key;   /* of `limits`; NULL if it has none */
    double strength;
} Scope;

static const Scope scopes[] = {{BY_USER, false, "per_user", 1},      {GROUPINGS, false, "users", 0.97},
                               {BY_QUEUE, false, "per_queue", 0.97}, {BY_PROJECT, false, "per_project", 0.97},
                               {BY_QOS, false, NULL, 0.97},          {BY_USER, true, "per_user", 0.93}};

typedef struct {
    Hypotheses *hypotheses;
    const Scope *scope;
    uint32_t queues, consumers;
    Held *peaks;             /* by consumer */
    Held highest;            /* of those */
    Held *would_hold;        /* by favour: the consumer's jobs, with the favoured one */
    const Held *queue_sizes; /* by queue of the scenario: its hosts' */
} Limits;

static uint32_t consumer_of(const Limits *limits, JobId job) {
    const Judgement *judgement = limits->hypotheses->judgement;
    if (limits->scope->grouping == GROUPINGS)
        return 1;
    const NameId name = job_group(judgement, limits->scope->grouping, job);
    return name && limits->scope->per_queue ? name * limits->queues + job_group(judgement, BY_QUEUE, job)
                                            : name;
}

static Held held_with(Held held, const RecordedRun *run, int sign) {
    return (Held){{held.of[HELD_GPUS] + sign * run->gpus, held.of[HELD_JOBS] + sign,
                   held.of[HELD_SLOTS] + sign * run->cpu}};
}

static void held_raise(Held *peak, const Held *held) {
    for (HeldKind kind = 0; kind < HELD_KINDS; kind++)
        peak->of[kind] = MAX(peak->of[kind], held->of[kind]);
}

/* What fills the cluster, or a queue's hosts, needs no limit to stop there. */
static bool hosts_could_hold(const Limits *limits, JobId job, const Held *held) {
    const Judgement *judgement = limits->hypotheses->judgement;
    const Held size = limits->scope->grouping == BY_QUEUE || limits->scope->per_queue
                          ? limits->queue_sizes[model_class(judgement->model, job)->queue]
                          : (Held){{[HELD_GPUS] = judgement->gpus, [HELD_SLOTS] = judgement->cpu}};
    return held->of[HELD_GPUS] <= size.of[HELD_GPUS] && held->of[HELD_SLOTS] <= size.of[HELD_SLOTS];
}

static void limits_measure(Limits *limits) {
    const Judgement *judgement = limits->hypotheses->judgement;
    g_autofree Held *held = g_new0(Held, limits->consumers);
    RecordCursor cursor = {0};
    for (uint32_t i = 0; i <= judgement->favours.count; i++) {
        const Favour *favour = i < judgement->favours.count ? favour_at(judgement, i) : NULL;
        int sign;
        for (const RecordedRun *run;
             (run = record_next(judgement, &cursor, favour ? favour->at : NEVER, &sign));) {
            const uint32_t consumer = consumer_of(limits, run->job);
            held[consumer] = held_with(held[consumer], run, sign);
            held_raise(&limits->peaks[consumer], &held[consumer]);
        }
        if (favour) {
            const Held more =
                held_with(held[consumer_of(limits, favour->job)], &judgement->runs[favour->job], 1);
            limits->would_hold[i] = hosts_could_hold(limits, favour->job, &more) ? more : (Held){0};
        }
    }
    for (uint32_t consumer = 1; consumer < limits->consumers; consumer++)
        held_raise(&limits->highest, &limits->peaks[consumer]);
}

static Amount kind_unit(HeldKind kind) {
    return kind == HELD_GPUS ? GPU_WHOLE : kind == HELD_SLOTS ? MILLI : 1;
}

/* In whole units. */
static uint32_t cap_key(HeldKind kind, Amount peak) {
    return (uint32_t)MIN((peak + kind_unit(kind) - 1) / kind_unit(kind), UINT32_MAX);
}

/* A consumer who was at their peak for only a few of their waits was there by chance. */
static void limits_mark(const Limits *limits, HeldKind kind, bool alike) {
    const Judgement *judgement = limits->hypotheses->judgement;
    uint32_t *keys = limits->hypotheses->keys;
    g_autofree int64_t *balance = g_new0(int64_t, limits->consumers);
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const uint32_t consumer = consumer_of(limits, judgement->favours.items[i].job);
        const Amount peak = (alike ? &limits->highest : &limits->peaks[consumer])->of[kind];
        keys[i] = consumer && limits->would_hold[i].of[kind] > peak ? cap_key(kind, peak) : 0;
        balance[consumer] += keys[i] ? 2 : -1;
    }
    for (uint32_t i = 0; i < judgement->favours.count; i++)
        if (keys[i] && balance[consumer_of(limits, judgement->favours.items[i].job)] < 0)
            keys[i] = 0;
}

/* As a YAML list, or "all". */
static const char *names_value(const Judgement *judgement, Grouping grouping, const Explained *explained) {
    uint32_t count;
    const char **names = jobs_names(judgement, grouping, explained->jobs, explained->job_count, 8, &count);
    g_autofree char *joined = names ? g_strjoinv(", ", (char **)names) : NULL;
    return joined ? arena_printf(judgement->arena, "[%s]", joined) : "all";
}

static void limit_advise(const Limits *limits, HeldKind kind, bool alike, const Explained *explained,
                         Hypothesis *hypothesis) {
    const Judgement *judgement = limits->hypotheses->judgement;
    const Scope *scope = limits->scope;
    if (!scope->key) {
        hypothesis->advice = "Give the QOS that limit, under `qos`.";
        return;
    }
    const char *queues = scope->per_queue ? arena_printf(judgement->arena, ", per_queue: %s",
                                                         names_value(judgement, BY_QUEUE, explained))
                                          : "";
    const char *limit = arena_printf(judgement->arena, "{%s: %s%s, %s: %u}", scope->key,
                                     alike ? "all" : names_value(judgement, scope->grouping, explained),
                                     queues, held_keys[kind], explained->key);
    const Node *given = node_get(judgement->scenario, "limits");
    hypothesis->advice =
        arena_printf(judgement->arena, "%s %s to `limits`.",
                     scope->grouping == GROUPINGS ? "Check the scenario's hosts, or add" : "Add", limit);
    if (!given || given->count == 0)
        hypothesis->set = arena_printf(judgement->arena, "limits=[%s]", limit);
}

static void limit_add(const Limits *limits, HeldKind kind, bool alike, const Explained *explained) {
    const Judgement *judgement = limits->hypotheses->judgement;
    const Scope *scope = limits->scope;
    Arena *arena = judgement->arena;
    const char *amount =
        kind == HELD_JOBS
            ? arena_printf(arena, "%u running job%s", explained->key, explained->key == 1 ? "" : "s")
            : arena_text(arena, amount_text(explained->key * kind_unit(kind), kind == HELD_GPUS).text);
    /* A limit for each consumer apart has more ways to fit. */
    Hypothesis hypothesis = {.cause = "limit", .strength = scope->strength * (alike ? 1 : 0.98)};
    if (scope->grouping == GROUPINGS) {
        hypothesis.text = arena_printf(
            arena, "The record never holds more than %s at once, though the scenario has room for more.",
            amount);
    } else {
        const char *where = scope->per_queue
                                ? jobs_names_text(judgement, BY_QUEUE, explained->jobs, explained->job_count)
                                : "";
        g_autofree char *who =
            g_strdup(jobs_names_text(judgement, scope->grouping, explained->jobs, explained->job_count));
        *who = g_ascii_toupper(*who);
        hypothesis.text = arena_printf(
            arena,
            "%s never held more than %s at once%s%s, and waited whenever a start would have passed that.",
            who, amount, *where ? " in " : "", where);
    }
    limit_advise(limits, kind, alike, explained, &hypothesis);
    hypotheses_add(limits->hypotheses, explained, hypothesis);
}

/* How many consumers there can be, with the nameless one; 0 if the scope would say nothing new. */
static uint32_t scope_consumers(const Judgement *judgement, const Scope *scope) {
    if (scope->grouping == GROUPINGS)
        return 2;
    const uint64_t names = names_count(judgement->names[scope->grouping]),
                   queues = names_count(judgement->names[BY_QUEUE]);
    if (scope->per_queue)
        return names > 1 && queues > 2 && names * queues <= MAX(judgement->model->job_count, 1 << 16)
                   ? (uint32_t)(names * queues)
                   : 0;
    return names > (scope->grouping == BY_USER ? 1 : 2) ? (uint32_t)names : 0;
}

static Held *queues_measure(const Scenario *scenario) {
    const Cluster *cluster = &scenario->cluster;
    Held *sizes = g_new0(Held, scenario->queue_count);
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        BITSET_EACH (host, scenario->queues[queue].hosts, cluster->host_count) {
            sizes[queue].of[HELD_GPUS] += cluster_host_type(cluster, host)->gpu_count * GPU_WHOLE;
            sizes[queue].of[HELD_SLOTS] += cluster->hosts[host].capacity[RESOURCE_CPU];
        }
    return sizes;
}

void suppose_limits(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    g_autofree Held *would_hold = big_array_new(judgement->favours.count, sizeof *would_hold);
    g_autofree Held *queue_sizes = queues_measure(judgement->model->scenario);
    for (const Scope *scope = scopes; scope < scopes + G_N_ELEMENTS(scopes); scope++) {
        const uint32_t consumers = scope_consumers(judgement, scope);
        if (consumers == 0)
            continue;
        g_autofree Held *peaks = g_new0(Held, consumers);
        Limits limits = {hypotheses,
                         scope,
                         names_count(judgement->names[BY_QUEUE]),
                         consumers,
                         peaks,
                         .would_hold = would_hold,
                         .queue_sizes = queue_sizes};
        limits_measure(&limits);
        for (HeldKind kind = 0; kind < HELD_KINDS; kind++)
            for (int alike = 1; alike >= (consumers == 2) && limits.highest.of[kind] > 0; alike--) {
                limits_mark(&limits, kind, alike);
                for (const Explained *explained = hypotheses_group(hypotheses); explained->key; explained++)
                    limit_add(&limits, kind, alike, explained);
            }
    }
}
