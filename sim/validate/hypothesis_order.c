/* An order that the scenario lacks: the site started other jobs than the model
 * would have, and those have something in common. */
#include "sim/validate/hypothesis.h"

#include <math.h>

/* Of the passes between jobs that differ in some way, this part must go the same way to be a rule. */
#define LEAST_AGREEMENT 0.8
/* By how much more of its passes one name must win than another, to rank above it. */
#define LEAST_LEAD 0.3

enum {
    MOST_LOOKS = 32,  /* for the job that passed another */
    LEAST_PASSES = 5, /* before a user's or project's share of wins means anything */
};

typedef struct {
    Hypotheses *hypotheses;
    const Judgement *judgement;
    JobId *passers; /* by favour; NO_ID if no job passed it */
} Orders;

/* The first job that was waiting then too, started no later than the favoured one, and was not the model's
 * choice. */
static JobId *passers_find(const Judgement *judgement) {
    JobId *passers = big_array_new(judgement->favours.count, sizeof *passers);
    g_autofree JobId *unconfirmed = big_array_new(judgement->model->job_count, sizeof *unconfirmed);
    uint32_t count = 0, next = 0;
    for (const JobId *job = judgement->by_start; job < judgement->by_start + judgement->model->job_count;
         job++)
        if (judgement->jobs[*job].rival != NO_ID)
            unconfirmed[count++] = *job;
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const Favour *favour = favour_at(judgement, i);
        while (next < count && judgement->runs[unconfirmed[next]].start < favour->at)
            next++;
        passers[i] = favour->passer;
        for (uint32_t k = next; passers[i] == NO_ID && k < MIN(count, next + MOST_LOOKS); k++) {
            const RecordedRun *run = &judgement->runs[unconfirmed[k]];
            if (run->start >= judgement->runs[favour->job].start)
                break;
            passers[i] = run->eligible <= favour->at ? run->job : NO_ID;
        }
    }
    return passers;
}

typedef struct {
    double wins, losses;
} Standing;

static double standing_rank(const Standing *standing, Grouping grouping) {
    const double passes = standing->wins + standing->losses;
    return passes < (grouping == BY_USER || grouping == BY_PROJECT ? LEAST_PASSES : 1)
               ? NAN
               : standing->wins / passes;
}

/* A priority above that of every queue that it passed. */
static const char *priority_set(const Judgement *judgement, const char *queue) {
    const Scenario *scenario = judgement->model->scenario;
    int64_t highest = 0;
    for (uint32_t i = 0; i < scenario->queue_count; i++)
        highest = MAX(highest, scenario->queues[i].priority);
    return scenario->any_queue || highest >= INT32_MAX
               ? NULL
               : arena_printf(judgement->arena, "queues.%s.priority=%" G_GINT64_FORMAT, queue, highest + 1);
}

/* A name in the middle both passed and was passed, and is listed once. */
static const char *losers_text(const Judgement *judgement, Grouping grouping, const IdList *winners,
                               const Explained *losers) {
    g_autofree bool *won = g_new0(bool, names_count(judgement->names[grouping]));
    VEC_EACH (job, winners)
        won[job_group(judgement, grouping, *job)] = true;
    g_autofree JobId *jobs = g_new(JobId, losers->job_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < losers->job_count; i++)
        if (!won[job_group(judgement, grouping, losers->jobs[i])])
            jobs[count++] = losers->jobs[i];
    return jobs_names_text(judgement, grouping, count ? jobs : losers->jobs,
                           count ? count : losers->job_count);
}

static Hypothesis ranks_describe(const Orders *orders, Grouping grouping, const IdList *winners,
                                 const Explained *losers) {
    static const char *const advice[GROUPINGS] = {
        [BY_USER] =
            "Try fair share with the site's shares: `scheduler.order` and `scheduler.fairshare.shares`.",
        [BY_QUEUE] = "Give the first a higher `priority` than the others, under `queues`.",
        [BY_QOS] = "Give the first a higher `priority`, under `qos`, with multifactor priority as the order.",
        [BY_PROJECT] = "Try fair share with the site's shares, or a priority for each."};
    const Judgement *judgement = orders->judgement;
    uint32_t count;
    const char **first = jobs_names(judgement, grouping, winners->items, winners->count, 1, &count);
    return (Hypothesis){
        .cause = "priority",
        .text = arena_printf(judgement->arena, "Jobs of %s passed those of %s, which the model puts first.",
                             jobs_names_text(judgement, grouping, winners->items, winners->count),
                             losers_text(judgement, grouping, winners, losers)),
        .advice = advice[grouping],
        .set = grouping == BY_QUEUE && first && count == 1 ? priority_set(judgement, *first) : NULL,
        .strength = grouping == BY_QUEUE || grouping == BY_QOS ? 0.95 : 0.8};
}

/* Names are ranked by the part of their passes that they won. */
static void ranks_suppose(const Orders *orders, Grouping grouping) {
    const Judgement *judgement = orders->judgement;
    const NameId *groups = judgement->groups[grouping];
    g_autofree Standing *standings = g_new0(Standing, names_count(judgement->names[grouping]));
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const JobId passer = orders->passers[i], job = judgement->favours.items[i].job;
        if (passer != NO_ID && groups[passer] != groups[job]) {
            standings[groups[passer]].wins++;
            standings[groups[job]].losses++;
        }
    }
    IdList winners = {0};
    double passes = 0, agreeing = 0;
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const JobId passer = orders->passers[i], job = judgement->favours.items[i].job;
        if (passer == NO_ID || groups[passer] == groups[job])
            continue;
        const double lead = standing_rank(&standings[groups[passer]], grouping) -
                            standing_rank(&standings[groups[job]], grouping);
        passes++;
        agreeing += lead > 0;
        if ((orders->hypotheses->keys[i] = lead > LEAST_LEAD))
            *vec_add(&winners) = passer;
    }
    const Explained *losers = hypotheses_group(orders->hypotheses);
    if (losers->key && agreeing >= LEAST_AGREEMENT * passes)
        hypotheses_add(orders->hypotheses, losers, ranks_describe(orders, grouping, &winners, losers));
    g_free(winners.items);
}

/* `signs` has, by favour, 1 if the passer had less of something than the favoured job, -1 if more, or else 0.
 */
static void direction_suppose(const Orders *orders, const int8_t *signs, const Hypothesis *less,
                              const Hypothesis *more) {
    const uint32_t count = orders->judgement->favours.count;
    double passes = 0, lesser = 0;
    for (uint32_t i = 0; i < count; i++) {
        passes += signs[i] != 0;
        lesser += signs[i] > 0;
    }
    const int sign = lesser >= LEAST_AGREEMENT * passes         ? 1
                     : lesser <= (1 - LEAST_AGREEMENT) * passes ? -1
                                                                : 0;
    const Hypothesis *hypothesis = sign > 0 ? less : sign < 0 ? more : NULL;
    if (!hypothesis || passes < LEAST_PASSES)
        return;
    for (uint32_t i = 0; i < count; i++)
        orders->hypotheses->keys[i] = signs[i] == sign;
    const Explained *explained = hypotheses_group(orders->hypotheses);
    if (explained->key)
        hypotheses_add(orders->hypotheses, explained, *hypothesis);
}

static int8_t sign_of(double difference) {
    return (int8_t)((difference > 0) - (difference < 0));
}

static double run_size(const Judgement *judgement, const RecordedRun *run) {
    return (double)(judgement->gpus ? run->gpus : run->cpu);
}

/* What a user has held, fading with time. */
typedef struct {
    double level, used;
    Time as_of;
} Usage;

static double usage_advance(Usage *usage, Time to, double memory) {
    usage->used = usage->level + (usage->used - usage->level) * exp((double)(usage->as_of - to) / memory);
    usage->as_of = to;
    return usage->used;
}

/* Gives up, and returns false, once too many passers had used more for the rest to make a rule. */
static bool usage_signs(const Orders *orders, int8_t *signs) {
    const Judgement *judgement = orders->judgement;
    const NameId *users = judgement->groups[BY_USER];
    const Time span = judgement->runs[judgement->by_end[judgement->model->job_count - 1]].end -
                      judgement->model->jobs[0].submit;
    const double memory = (double)CLAMP(span / 10, SECOND, DAY);
    g_autofree Usage *usages = g_new0(Usage, names_count(judgement->names[BY_USER]));
    uint32_t passed = 0, against = 0;
    for (uint32_t i = 0; i < judgement->favours.count; i++)
        passed += orders->passers[i] != NO_ID;
    RecordCursor cursor = {0};
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const Favour *favour = favour_at(judgement, i);
        int sign;
        for (const RecordedRun *run; (run = record_next(judgement, &cursor, favour->at, &sign));) {
            usage_advance(&usages[users[run->job]], sign > 0 ? run->start : run->end, memory);
            usages[users[run->job]].level += sign * run_size(judgement, run);
        }
        signs[i] = 0;
        if (orders->passers[i] != NO_ID)
            signs[i] = sign_of(usage_advance(&usages[users[favour->job]], favour->at, memory) -
                               usage_advance(&usages[users[orders->passers[i]]], favour->at, memory));
        against += signs[i] < 0;
        if (passed - against < LEAST_AGREEMENT * passed)
            return false;
    }
    return true;
}

static void directions_suppose(const Orders *orders) {
    static const Hypothesis
        fair = {"fairshare",
                "Jobs of users who had lately used less passed those of users who had used more.",
                "Try fair share, or check its shares and factors.", "scheduler.order=fairshare",
                .strength = 0.9},
        shorter = {"order", "Jobs with shorter estimates passed those with longer ones.",
                   "The order `sjf` does that. But so does backfill ahead of a reservation or an outage, "
                   "which a log does not show.",
                   .strength = 0.85},
        smaller = {"order", "Smaller jobs passed larger ones that the model had room for, or puts first.",
                   "Try an order that favours small jobs, such as multifactor priority.", .strength = 0.65},
        larger = {"order", "Larger jobs passed smaller ones that the model puts first.",
                  "Try multifactor priority with a weight for size.", .strength = 0.85};
    const Judgement *judgement = orders->judgement;
    const BoundJob *jobs = judgement->model->jobs;
    g_autofree int8_t *signs = g_new0(int8_t, judgement->favours.count);
    for (uint32_t i = 0; i < judgement->favours.count; i++)
        if (orders->passers[i] != NO_ID)
            signs[i] = sign_of(
                (double)(jobs[favour_at(judgement, i)->job].estimate - jobs[orders->passers[i]].estimate));
    if (!g_str_equal(scheduler_setting(judgement, "order"), "sjf"))
        direction_suppose(orders, signs, &shorter, NULL);
    for (uint32_t i = 0; i < judgement->favours.count; i++)
        if (orders->passers[i] != NO_ID)
            signs[i] = sign_of(run_size(judgement, &judgement->runs[favour_at(judgement, i)->job]) -
                               run_size(judgement, &judgement->runs[orders->passers[i]]));
    direction_suppose(orders, signs, &smaller, &larger);
    if (names_count(judgement->names[BY_USER]) > 2 && usage_signs(orders, signs))
        direction_suppose(orders, signs, &fair, NULL);
}

void suppose_orders(Hypotheses *hypotheses) {
    g_autofree JobId *passers = passers_find(hypotheses->judgement);
    const Orders orders = {hypotheses, hypotheses->judgement, passers};
    static const Grouping groupings[] = {BY_QUEUE, BY_QOS, BY_PROJECT, BY_USER};
    for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++)
        if (orders.judgement->groups[groupings[i]])
            ranks_suppose(&orders, groupings[i]);
    directions_suppose(&orders);
}
