#include "workloads/generator.h"

#include "core/base/background.h"
#include "core/base/memory_cap.h"
#include "core/base/random.h"
#include "core/base/suggest.h"
#include "workloads/cycle.h"
#include "workloads/demand.h"
#include "workloads/distribution.h"
#include "workloads/presets.h"

#include <math.h>

/* The keys that are no job fields. */
static const char *const own_keys[] = {"jobs",     "preset", "interarrival", "load",
                                       "capacity", "daily",  "weekly",       NULL};

/* These come from a history, or are made here. */
#define UNDRAWN_FIELDS                                                                                       \
    (FIELD_BIT(FIELD_ID) | FIELD_BIT(FIELD_START) | FIELD_BIT(FIELD_END) | FIELD_BIT(FIELD_EXEC_HOSTS) |     \
     FIELD_BIT(FIELD_ARRAY_LIMIT))

typedef struct {
    Intake *intake;
    Where where;
    uint64_t stream; /* of random draws */
    int64_t jobs;
    FieldSet drawn;
    const Distribution *fields[FIELD_COUNT];
    const Distribution *interarrival; /* NULL if `submit` is drawn */
    double offered; /* how many GPUs, or slots, the jobs are to keep busy; 0 if that is left open */
    bool cyclic;
    Cycle cycle;
} Generator;

/* The scenario's own keys, over what its preset supplies. */
static Node *spec_with_preset(const Node *spec, GError **error) {
    const Node *name = node_given(spec, "preset");
    g_autoptr(Node) preset = name ? preset_read(name, error) : node_new(NODE_MAP, spec->where);
    if (!preset)
        return NULL;
    Node *merged = node_copy(spec);
    for (uint32_t i = 0; i < preset->count; i++) {
        const char *key = preset->items[i]->key;
        const bool displaced = (g_str_equal(key, "gpus") && node_given(spec, "bsub")) ||
                               (g_str_equal(key, "interarrival") && node_given(spec, "submit"));
        if (!node_get(spec, key) && !displaced)
            node_put(merged, key, node_copy(preset->items[i]));
    }
    return merged;
}

static bool read_field(Generator *generator, Arena *arena, const Node *node, GError **error) {
    Suggestion suggestion = {.typed = node->key};
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (UNDRAWN_FIELDS & FIELD_BIT(field))
            continue;
        if (g_str_equal(node->key, job_fields[field].name)) {
            generator->drawn |= FIELD_BIT(field);
            generator->fields[field] =
                distribution_read(arena, node, field, node->key, generator->intake->workload->names, error);
            return generator->fields[field] != NULL;
        }
        suggestion_offer(&suggestion, job_fields[field].name);
    }
    for (const char *const *key = own_keys; *key; key++)
        suggestion_offer(&suggestion, *key);
    return fail_at(error, node->where, "unknown key '%.60s' in generate; did you mean '%s'?", node->key,
                   suggestion.nearest);
}

static bool read_load(Generator *generator, const Node *spec, GError **error) {
    const Node *nodes[] = {node_given(spec, "load"), node_given(spec, "capacity")};
    if (!nodes[0] && !nodes[1])
        return true;
    if (!nodes[0] || !nodes[1])
        return fail_at(
            error, nodes[!nodes[0]]->where,
            "load and capacity go together, as in {load: 0.9, capacity: 128}: the capacity is in GPUs, or in "
            "slots if no job has GPUs");
    generator->offered = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        double factor;
        if (!nodes[i]->text || !parse_number(nodes[i]->text, &factor) || factor < 1e-9 || factor > 1e9)
            return fail_at(error, nodes[i]->where, "%s must be a number above 0, up to 1e9", nodes[i]->key);
        generator->offered *= factor;
    }
    return true;
}

static bool read_arrivals(Generator *generator, Arena *arena, const Node *spec, GError **error) {
    const Node *gaps = node_given(spec, "interarrival"), *submit = node_given(spec, "submit");
    const Node *daily = node_given(spec, "daily"), *weekly = node_given(spec, "weekly");
    generator->cyclic = daily || weekly;
    if (!read_load(generator, spec, error) || !cycle_read(&generator->cycle, daily, weekly, error))
        return false;
    if (submit)
        return (!gaps && generator->offered == 0 && !generator->cyclic) ||
               fail_at(error, submit->where, "submit cannot go with interarrival, load, daily or weekly");
    if (!gaps && generator->offered == 0)
        return fail_at(error, spec->where,
                       "generate needs interarrival, as in {exponential: 30}, or load and capacity");
    g_autoptr(Node) poisson = gaps ? NULL : yaml_read_text("{exponential: 1h}", "interarrival", error);
    generator->interarrival =
        distribution_read(arena, gaps ? gaps : poisson, FIELD_DURATION, "interarrival", NULL, error);
    return generator->interarrival != NULL;
}

static bool read_spec(Generator *generator, Arena *arena, const Node *spec, GError **error) {
    for (uint32_t i = 0; i < spec->count; i++)
        if (!g_strv_contains(own_keys, spec->items[i]->key) &&
            !read_field(generator, arena, spec->items[i], error))
            return false;
    const Node *jobs = node_given(spec, "jobs");
    if (!jobs || !jobs->text || !parse_integer(jobs->text, &generator->jobs) || generator->jobs < 1 ||
        generator->jobs > limit_of_jobs())
        return fail_at(error, jobs ? jobs->where : spec->where,
                       "generate needs jobs, a whole number from 1 to the limit of %s",
                       format_count(limit_of_jobs()).text);
    return read_arrivals(generator, arena, spec, error);
}

/* The duration that the job will have, once the scenario's `ignore` and `defaults` have been applied. */
static Time final_duration(const Intake *intake, const Record *record) {
    const bool own = record->given & ~intake->ignored & FIELD_BIT(FIELD_DURATION);
    return record_get(own ? record : &intake->defaults, FIELD_DURATION);
}

static Time multiple_of(Time duration, int64_t thousandths) {
    return (Time)MIN(ceil((double)duration * (double)thousandths / MILLI), (double)TIME_MAX);
}

/* One field's draws for some of the jobs. */
typedef struct {
    const Distribution *distribution;
    uint64_t stream;
    Field field;
    int64_t from, to;
    double *values; /* by job */
} Column;

static void *column_draw(void *context) {
    const Column column = *(const Column *)context;
    for (int64_t job = column.from; job < column.to; job++)
        column.values[job] =
            distribution_draw(column.distribution, random_stream_bits(column.stream, job, column.field));
    return NULL;
}

static Column column_new(const Generator *generator, const Distribution *distribution, Field field) {
    return (Column){distribution,    generator->stream,
                    field,           0,
                    generator->jobs, big_array_new((size_t)generator->jobs, sizeof(double))};
}

/* They mostly cost more than the other fields together, so half are drawn in the background. */
static double *draw_durations(const Generator *generator) {
    Column first = column_new(generator, generator->fields[FIELD_DURATION], FIELD_DURATION), second = first;
    first.to = second.from = generator->jobs / 2;
    Background drawing;
    background_begin(&drawing, column_draw, &second, (uint32_t)generator->jobs);
    column_draw(&first);
    background_finish(&drawing);
    return first.values;
}

ROW_LOOP static bool draw_jobs(const Generator *generator, const double *durations, GError **error) {
    for (int64_t job = 0; job < generator->jobs; job++) {
        Record record;
        record_clear(&record);
        record_set(&record, FIELD_SUBMIT, 0);
        for (FieldSet left = generator->drawn; left; left &= left - 1) {
            const Field field = field_first(left);
            const double drawn = durations && field == FIELD_DURATION
                                     ? durations[job]
                                     : distribution_draw(generator->fields[field],
                                                         random_stream_bits(generator->stream, job, field));
            if (isnan(drawn))
                continue;
            int64_t value = distribution_round(generator->fields[field], drawn);
            if (distribution_is_relative(generator->fields[field]))
                value = multiple_of(final_duration(generator->intake, &record), value);
            record_set(&record, field, value);
        }
        if (!intake_add(generator->intake, &record, generator->where, error))
            return false;
    }
    return true;
}

/* By how much to stretch the gaps so that the jobs that were drawn, not just their expectation, offer the
 * load. */
static double gap_factor(const Generator *generator, const double *gaps) {
    const Workload *workload = generator->intake->workload;
    g_autofree RequestSize *sizes = request_sizes(workload);
    const Integral gpu_work = workload_work(workload, sizes, true);
    const double work = (double)(gpu_work ? gpu_work : workload_work(workload, sizes, false)) / MILLI;
    const double period = work / generator->offered;
    double sum = 0;
    for (int64_t job = 0; job < MAX(generator->jobs - 1, 1); job++)
        sum += gaps[job];
    return (generator->cyclic ? cycle_steady_time(&generator->cycle, period) : period) / sum;
}

static bool draw_arrivals(const Generator *generator, const double *gaps, GError **error) {
    const double factor = generator->offered > 0 ? gap_factor(generator, gaps) : 1;
    Job *jobs = generator->intake->workload->jobs.items;
    double steady = 0;
    for (int64_t job = 0; job < generator->jobs; job++) {
        if (isnan(steady))
            return fail_at(error, generator->where,
                           "interarrival must give a time, and with load one above 0");
        if (steady > (double)(TIME_MAX - WEEK))
            return fail_at(error, generator->where, "the arrivals go on past the limit of %d years",
                           MAX_YEARS);
        jobs[job].submit = llrint(generator->cyclic ? cycle_time(&generator->cycle, steady) : steady);
        steady += gaps[job] * factor;
    }
    return true;
}

bool generator_run(Intake *intake, const Node *spec, uint64_t seed, GError **error) {
    if (spec->kind != NODE_MAP)
        return fail_at(error, spec->where, "generate must be a mapping, such as {preset: venus, jobs: 1000}");
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Node) merged = spec_with_preset(spec, error);
    Generator generator = {
        .intake = intake, .where = spec->where, .stream = random_stream(seed, DRAW_GENERATOR)};
    intake->workload->format = "generated";
    intake->workload->generated = true;
    if (!merged || !read_spec(&generator, arena, merged, error))
        return false;
    g_autofree double *durations =
        generator.drawn & FIELD_BIT(FIELD_DURATION) ? draw_durations(&generator) : NULL;
    if (!generator.interarrival)
        return draw_jobs(&generator, durations, error);
    Column column = column_new(&generator, generator.interarrival, FIELD_SUBMIT);
    g_autofree double *gaps = column.values; /* from each job to the next */
    Background drawing;
    background_begin(&drawing, column_draw, &column, (uint32_t)generator.jobs);
    const bool drawn = draw_jobs(&generator, durations, error);
    background_finish(&drawing);
    return drawn && draw_arrivals(&generator, gaps, error);
}
