/* A dispatch window that the scenario lacks: in some hours of the day or week, jobs of some kind were left
 * waiting and hardly ever started. */
#include "sim/study/metric.h"
#include "sim/validate/hypothesis.h"

#include <math.h>

#define SLOT (30 * MINUTE)

enum {
    DAY_SLOTS = DAY / SLOT,
    WEEK_SLOTS = WEEK / SLOT,
    MOST_QUEUES = 16,
    MOST_KINDS = 6, /* of jobs, that vie for one window */
};

/* Closed hours have at most this part of the open ones' starts, and of their rate of starts. */
#define CLOSED_RATE 0.25
/* The log-likelihood that a window must gain over none. Thousands are tried, so it is far above the usual 2.
 */
#define LEAST_GAIN 8.0

typedef enum {
    EVERY_DAY,       /* closed for the same hours each day */
    WEEKENDS_OPEN,   /* for those of Monday to Friday */
    WEEKENDS_CLOSED, /* for those, and all weekend */
    WEEK_SHAPES,
} WeekShape;

typedef struct {
    WeekShape shape;
    int from, length; /* in slots of a day; it may pass midnight */
    double gain;
    double starts, all_starts; /* in the closed hours, and in all */
} Closure;

typedef enum {
    JOBS_OF_QUEUE,
    JOBS_ALL,
    JOBS_LONG,
    JOBS_LARGE,
} JobsKind;

/* The jobs that a window is for: a queue's, or those with a time limit or a size above a value. */
typedef struct {
    JobsKind kind;
    int64_t value;
} Jobs;

/* Over some slots of the week. */
typedef struct {
    double starts, refusals; /* the second are favours */
    double slots;            /* how many the record covers */
} Counts;

static int slot_of(const Judgement *judgement, Time at) {
    return (int)((at + judgement->model->scenario->week_phase) % WEEK / SLOT);
}

static bool is_weekend(int slot) {
    return slot < DAY_SLOTS || slot >= 6 * DAY_SLOTS;
}

static bool closure_has(const Closure *closure, int slot) {
    if (is_weekend(slot) && closure->shape != EVERY_DAY)
        return closure->shape == WEEKENDS_CLOSED;
    return (slot + DAY_SLOTS - closure->from) % DAY_SLOTS < closure->length;
}

/* How many of several kinds of jobs have this one. They differ only in their values, which rise. */
static size_t kinds_having(const Judgement *judgement, const Jobs *kinds, size_t count, JobId job) {
    if (kinds->kind == JOBS_ALL || kinds->kind == JOBS_OF_QUEUE)
        return kinds->kind == JOBS_ALL || job_group(judgement, BY_QUEUE, job) == kinds->value;
    const RecordedRun *run = &judgement->runs[job];
    const int64_t value = kinds->kind == JOBS_LONG ? judgement->model->jobs[job].limit
                          : judgement->gpus        ? run->gpus
                                                   : run->cpu;
    size_t having = 0;
    for (size_t i = 0; i < count; i++)
        having += value > kinds[i].value;
    return having;
}

static void counts_add(Counts *sum, const Counts *more) {
    sum->starts += more->starts;
    sum->refusals += more->refusals;
    sum->slots += more->slots;
}

static double log_likelihood(double starts, double refusals) {
    const double all = starts + refusals;
    return (starts > 0 ? starts * log(starts / all) : 0) +
           (refusals > 0 ? refusals * log(refusals / all) : 0);
}

/* How much better the starts and refusals are explained with these slots closed; 0 if they are not quiet. */
static double closure_gain(const Counts *closed, const Counts *all) {
    const Counts open = {all->starts - closed->starts, all->refusals - closed->refusals,
                         all->slots - closed->slots};
    if (open.starts <= 0 || closed->starts > CLOSED_RATE * open.starts ||
        closed->starts * open.slots > CLOSED_RATE * open.starts * closed->slots ||
        closed->starts * (open.starts + open.refusals) >= open.starts * (closed->starts + closed->refusals))
        return 0;
    return log_likelihood(closed->starts, closed->refusals) + log_likelihood(open.starts, open.refusals) -
           log_likelihood(all->starts, all->refusals);
}

/* Of those that are as good, the longest, since nothing was seen to start in it; then the simplest. */
static Closure closure_fit(const Counts week[WEEK_SLOTS]) {
    Counts days[2][DAY_SLOTS] = {0}, weekend = {0}, all = {0};
    for (int slot = 0; slot < WEEK_SLOTS; slot++) {
        counts_add(&days[is_weekend(slot)][slot % DAY_SLOTS], &week[slot]);
        counts_add(&all, &week[slot]);
        if (is_weekend(slot))
            counts_add(&weekend, &week[slot]);
    }
    Closure best = {0};
    for (WeekShape shape = 0; shape < WEEK_SHAPES && all.refusals > 0; shape++)
        for (int from = 0; from < DAY_SLOTS; from++) {
            Counts closed = shape == WEEKENDS_CLOSED ? weekend : (Counts){0};
            for (int length = 0; length <= DAY_SLOTS - (shape == WEEKENDS_OPEN ? from : 1); length++) {
                const double gain = closure_gain(&closed, &all);
                if (gain > best.gain + 1e-9 ||
                    (gain > best.gain - 1e-9 && shape == best.shape && length > best.length))
                    best = (Closure){shape, from, length, gain, closed.starts, all.starts};
                counts_add(&closed, &days[0][(from + length) % DAY_SLOTS]);
                if (shape == EVERY_DAY)
                    counts_add(&closed, &days[1][(from + length) % DAY_SLOTS]);
            }
        }
    return best;
}

/* Counts a week for each of several kinds of jobs. */
static void weeks_count(const Judgement *judgement, const Jobs *kinds, size_t kind_count,
                        Counts weeks[][WEEK_SLOTS]) {
    const uint32_t count = judgement->model->job_count;
    /* By how many of the kinds have the job. */
    uint32_t refusals[MOST_KINDS + 1][WEEK_SLOTS] = {0}, starts[MOST_KINDS + 1][WEEK_SLOTS] = {0};
    for (uint32_t i = 0; i < judgement->favours.count; i++) {
        const Favour *favour = favour_at(judgement, i);
        refusals[kinds_having(judgement, kinds, kind_count, favour->job)][slot_of(judgement, favour->at)]++;
    }
    for (JobId job = 0; job < count; job++) {
        const Time start = judgement->runs[job].start;
        starts[kinds_having(judgement, kinds, kind_count, job)][slot_of(judgement, start)] +=
            period_has(judgement->window, start);
    }
    for (size_t kind = 0; kind < kind_count; kind++)
        for (size_t having = kind + 1; having <= kind_count; having++)
            for (int slot = 0; slot < WEEK_SLOTS; slot++)
                counts_add(&weeks[kind][slot], &(Counts){starts[having][slot], refusals[having][slot], 0});
    const Time from = judgement->window.from;
    const int64_t slots =
        MAX(MIN(judgement->runs[judgement->by_start[count - 1]].start, judgement->window.to) - from, 0) /
            SLOT +
        1;
    for (int i = 0; i < WEEK_SLOTS; i++) {
        const int64_t times = (slots + WEEK_SLOTS - 1 - i) / WEEK_SLOTS;
        for (size_t kind = 0; kind < kind_count; kind++)
            weeks[kind][(slot_of(judgement, from) + i) % WEEK_SLOTS].slots = (double)times;
    }
}

static Text clock_text(int slot) {
    return text_printf("%d:%02d", slot % DAY_SLOTS / 2, slot % 2 * 30);
}

static const char *closed_text(Arena *arena, const Closure *closure) {
    const char *hours = arena_printf(arena, "from %s to %s", clock_text(closure->from).text,
                                     clock_text(closure->from + closure->length).text);
    if (closure->shape == EVERY_DAY)
        return hours;
    if (closure->shape == WEEKENDS_OPEN)
        return closure->length == DAY_SLOTS ? "on weekdays" : arena_printf(arena, "on weekdays %s", hours);
    return closure->length == 0 ? "at weekends" : arena_printf(arena, "%s or at weekends", hours);
}

/* In the form of `window`: each stretch of the week that is open, or the one of each day. */
static const char *open_text(Arena *arena, const Closure *closure) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (closure->shape != WEEKENDS_CLOSED && closure->length < DAY_SLOTS)
        g_string_printf(text, "%s-%s", clock_text(closure->from + closure->length).text,
                        clock_text(closure->from).text);
    if (closure->shape == WEEKENDS_OPEN)
        g_string_append(text, text->len ? " 6:0:00-1:0:00" : "6:0:00-1:0:00");
    for (int from = 1; closure->shape == WEEKENDS_CLOSED && from < WEEK_SLOTS; from++) {
        if (closure_has(closure, from) || !closure_has(closure, from - 1))
            continue;
        int to = from;
        while (!closure_has(closure, to))
            to++;
        g_string_append_printf(text, "%s%d:%s-%d:%s", text->len ? " " : "", from / DAY_SLOTS,
                               clock_text(from).text, to / DAY_SLOTS, clock_text(to).text);
    }
    return arena_text(arena, text->str);
}

static const char *jobs_text(const Judgement *judgement, Jobs jobs) {
    if (jobs.kind == JOBS_OF_QUEUE)
        return arena_printf(judgement->arena, "Jobs of %s %s", grouping_word(judgement, BY_QUEUE),
                            names_text(judgement->names[BY_QUEUE], (NameId)jobs.value));
    if (jobs.kind == JOBS_LONG)
        return arena_printf(judgement->arena, "Long jobs, with a time limit over %s,",
                            format_span(jobs.value).text);
    return jobs.kind == JOBS_ALL ? "Jobs"
                                 : arena_printf(judgement->arena, "Large jobs, of more than %s,",
                                                amount_text(jobs.value, judgement->gpus > 0).text);
}

static bool closure_is_by_day(const Closure *closure) {
    return closure->length < DAY_SLOTS && closure_has(closure, DAY_SLOTS + DAY_SLOTS / 2) &&
           !closure_has(closure, DAY_SLOTS);
}

static Hypothesis window_describe(const Judgement *judgement, Jobs jobs, const Closure *closure) {
    Arena *arena = judgement->arena;
    const char *open = open_text(arena, closure);
    const char *count = closure->starts == 0
                            ? "none"
                            : arena_printf(arena, "only %s", format_count((int64_t)closure->starts).text);
    const char *habit = !closure_is_by_day(closure)       ? "only at certain hours"
                        : closure->shape == WEEKENDS_OPEN ? "at night and at weekends"
                                                          : "at night";
    Hypothesis hypothesis = {
        .cause = "window",
        .text =
            arena_printf(arena, "%s started %s%s: %s of their %s starts came %s, though they waited then.",
                         jobs_text(judgement, jobs), closure->starts ? "mostly " : "",
                         habit + (closure->starts && *habit == 'o' ? strlen("only ") : 0), count,
                         format_count((int64_t)closure->all_starts).text, closed_text(arena, closure)),
        .advice = arena_printf(arena, "Give %s the `window` \"%s\".",
                               jobs.kind == JOBS_OF_QUEUE ? "it"
                               : jobs.kind == JOBS_ALL    ? "every queue"
                                                          : "such jobs a queue of their own, with",
                               open),
        .strength = jobs.kind == JOBS_OF_QUEUE ? 1 : 0.96};
    if (jobs.kind == JOBS_OF_QUEUE && !judgement->model->scenario->any_queue)
        hypothesis.set = arena_printf(arena, "queues.%s.window=\"%s\"",
                                      names_text(judgement->names[BY_QUEUE], (NameId)jobs.value), open);
    return hypothesis;
}

/* Of several kinds of jobs, the one for which a window gains the most. What happened once is no habit. */
static void window_suppose(Hypotheses *hypotheses, const Jobs *kinds, size_t count) {
    const Judgement *judgement = hypotheses->judgement;
    Closure best = {.gain = LEAST_GAIN};
    const Jobs *jobs = NULL;
    Counts weeks[MOST_KINDS][WEEK_SLOTS] = {0};
    if (count > 0)
        weeks_count(judgement, kinds, count, weeks);
    for (size_t i = 0; i < count; i++) {
        const Closure closure = closure_fit(weeks[i]);
        jobs = closure.gain > best.gain ? &kinds[i] : jobs;
        best = closure.gain > best.gain ? closure : best;
    }
    Period seen = {NEVER, 0};
    for (uint32_t i = 0; jobs && i < judgement->favours.count; i++) {
        const Favour *favour = favour_at(judgement, i);
        hypotheses->keys[i] = kinds_having(judgement, jobs, 1, favour->job) &&
                              closure_has(&best, slot_of(judgement, favour->at));
        seen = hypotheses->keys[i] ? (Period){MIN(seen.from, favour->at), favour->at} : seen;
    }
    const Explained *explained = jobs ? hypotheses_group(hypotheses) : NULL;
    if (explained && explained->key && seen.to - seen.from > MIN(best.length, DAY_SLOTS - 1) * SLOT)
        hypotheses_add(hypotheses, explained, window_describe(judgement, *jobs, &best));
}

void suppose_windows(Hypotheses *hypotheses) {
    const Judgement *judgement = hypotheses->judgement;
    uint32_t count;
    const char **queues = jobs_names(judgement, BY_QUEUE, hypotheses->favoured.items,
                                     hypotheses->favoured.count, MOST_QUEUES, &count);
    for (; queues && *queues; queues++)
        window_suppose(hypotheses, &(Jobs){JOBS_OF_QUEUE, names_find(judgement->names[BY_QUEUE], *queues)},
                       1);
    if (names_count(judgement->names[BY_QUEUE]) != 2)
        window_suppose(hypotheses, &(Jobs){JOBS_ALL, 0}, 1);

    static const Jobs longs[MOST_KINDS] = {{JOBS_LONG, HOUR},      {JOBS_LONG, 2 * HOUR},
                                           {JOBS_LONG, 4 * HOUR},  {JOBS_LONG, 8 * HOUR},
                                           {JOBS_LONG, 12 * HOUR}, {JOBS_LONG, DAY}};
    bool limited = false;
    for (JobId job = 0; job < judgement->model->job_count && !limited; job++)
        limited = judgement->model->jobs[job].limit != NEVER;
    window_suppose(hypotheses, longs, limited ? G_N_ELEMENTS(longs) : 0);

    const Amount unit = judgement->gpus ? GPU_WHOLE : MILLI,
                 all = (judgement->gpus ? judgement->gpus : judgement->cpu) / unit;
    const Jobs larges[] = {
        {JOBS_LARGE, all / 8 * unit}, {JOBS_LARGE, all / 4 * unit}, {JOBS_LARGE, all / 2 * unit}};
    window_suppose(hypotheses, larges, all >= 8 ? G_N_ELEMENTS(larges) : 0);
}
