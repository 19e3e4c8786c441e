/* A run's own schedule, fed back as a record. GPUQSIM_SEEDS sets how many seeds are tried. */
#include "core/base/random.h"
#include "sim/study/trial.h"
#include "sim/validate/validate.h"
#include "tests/reference/random_scenario.h"
#include "tests/support/support.h"

static int seed_count(void) {
    const char *text = g_getenv("GPUQSIM_SEEDS");
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : 6;
}

static int pick(int seed, int subject, int count) {
    return (int)(random_bits((uint64_t)seed, DRAW_REPLICATION, (uint64_t)subject, 0) % (uint64_t)count);
}

/* `set` may be NULL. */
static Settings *site_with(const char *text, const char *set) {
    GError *error = NULL;
    Settings *settings = settings_load(
        &(SettingsInput){.path = "site", .text = text, .sets = (const char *[]){set, NULL}}, &error);
    cr_assert(settings, "%s", error->message);
    return settings;
}

/* Three queues and six users on four hosts, for about a week. */
static Settings *site_new(int seed, const char *set) {
    static const char *const backfills[] = {"none", "greedy", "easy", "conservative"};
    static const char *const placements[] = {"pack", "spread", "first-fit"};
    g_autofree char *text = g_strdup_printf(
        "seed: %d\n"
        "cluster: {pools: {n: {type: dgx-h100, count: 4}}}\n"
        "scheduler: {backfill: %s, placement: %s}\n"
        "queues: {red: {}, green: {}, blue: {}}\n"
        "workload:\n"
        "  generate: {jobs: 500, load: 0.%d, capacity: 32, daily: 0.5, user: {zipf: {count: 6, exponent: "
        "1}},\n"
        "    queue: {choice: [red, green, blue]}, gpus: {choice: {1: 3, 2: 2, 4: 2, 8: 2}},\n"
        "    duration: {lognormal: {median: 100m, sigma: 0.8}}, limit: {uniform: [1.1, 2], times: "
        "duration}}\n",
        seed, backfills[pick(seed, 0, 4)], placements[pick(seed, 1, 3)], 70 + pick(seed, 2, 20));
    return site_with(text, set);
}

typedef struct {
    Workload *record;
    bool with_hosts;
} Recorder;

static void note_start(void *context, Engine *engine, const Run *run) {
    const Recorder *recorder = context;
    const Model *model = engine_model(engine);
    const uint32_t job = model->jobs[run->job].source;
    recorder->record->jobs.items[job].start = run->start;
    g_autoptr(GString) hosts = g_string_new(NULL);
    VEC_EACH (part, run->placement)
        g_string_append_printf(hosts, "%s ", model->scenario->cluster.hosts[part->host].name);
    JobAccounting accounting = no_accounting;
    accounting.exec_hosts =
        recorder->with_hosts ? names_intern_text(recorder->record->names, hosts->str) : NO_NAME;
    workload_set_accounting(recorder->record, job, &accounting);
}

/* NULL if some job never got its turn. */
static Workload *record_of(const Settings *site, bool with_hosts) {
    g_autoptr(Workload) workload = trial_load_workload(site, false, NULL);
    g_autoptr(Trial) trial = trial_new(site, workload, (TrialDraws){0}, NULL);
    Recorder recorder = {workload_copy(workload), with_hosts};
    trial_run(trial, &(Observer){.context = &recorder, .job_started = note_start}, 1);
    for (JobId job = 0; job < trial->model->job_count; job++) {
        const Outcome *outcome = &engine_outcomes(trial->engine)[job];
        if (outcome->start != NEVER)
            recorder.record->accounting.items[trial->model->jobs[job].source].end = outcome->end;
        /* It held others back, and a record would not show it. */
        if (outcome->state == JOB_UNSCHEDULED) {
            workload_free(recorder.record);
            return NULL;
        }
    }
    return recorder.record;
}

static json_t *validated(const Settings *scenario, const Workload *record) {
    GError *error = NULL;
    json_t *result = validate_conduct(scenario, record, &error);
    cr_assert(result, "%s", error->message);
    return result;
}

/* The site has the setting. Its record is confirmed with it; and without it, the first finding has this cause
 * and these words. */
static void assert_named(int seed, const char *set, const char *cause, const char *words) {
    g_autoptr(Settings) site = site_new(seed, set), lacking = site_new(seed, NULL);
    g_autoptr(Workload) record = record_of(site, pick(seed, 3, 2));
    g_autoptr(json_t) own = validated(site, record), other = validated(lacking, record);
    cr_expect(json_at(own, "starts") == 500 && json_at(own, "confirmed") == 1 && json_at(own, "early") == 0 &&
                  json_array_size(json_object_get(own, "findings")) == 0,
              "seed %d, %s: %s", seed, set, json_string_value(json_object_get(own, "conclusion")));

    const json_t *first = json_array_get(json_object_get(other, "findings"), 0);
    cr_assert(first, "seed %d, %s: no finding", seed, set);
    const char *text = json_string_value(json_object_get(first, "text"));
    cr_expect(g_str_equal(json_string_value(json_object_get(first, "cause")), cause) && strstr(text, words),
              "seed %d, %s: %s", seed, set, text);
}

Test(feedback, any_schedule_without_restarts_is_confirmed) {
    const Feature features = WITH_ALL_POLICIES & ~(WITH_PREEMPTION | WITH_OUTAGES | WITH_DEPENDENCIES);
    int tried = 0;
    for (int seed = 1; seed <= 5 * seed_count(); seed++) {
        g_autofree char *text = random_scenario((uint32_t)seed, 0, features);
        g_autoptr(Settings) site = site_with(text, NULL);
        g_autoptr(Workload) record = record_of(site, seed % 2);
        g_autoptr(json_t) result = record ? validated(site, record) : NULL;
        tried += result != NULL;
        cr_expect(!result || (json_at(result, "confirmed") == 1 && json_at(result, "early") == 0),
                  "seed %d: %s", seed, json_string_value(json_object_get(result, "conclusion")));
    }
    cr_assert_geq(tried, 2 * seed_count());
}

/* A site that never backfilled leaves the model much to start, and to take back. */
Test(feedback, skipping_changes_no_judgement) {
    /* Under each of these, a job that a trial has started can be met again. */
    static const Feature always[] = {0, WITH_PREEMPTION, WITH_FAIRSHARE | WITH_LSF_ORDER, WITH_SLURM_LOOPS,
                                     WITH_QUOTAS};
    int disagreeing = 0;
    for (int seed = 1; seed <= 50 * seed_count(); seed++) {
        g_autofree char *text =
            random_scenario((uint32_t)seed, always[seed % G_N_ELEMENTS(always)], WITH_ALL_POLICIES);
        g_autoptr(Settings) site = site_with(text, "scheduler.backfill=none");
        g_autoptr(Workload) record = record_of(site, seed % 2);
        if (!record || !workload_has_history(record))
            continue;
        g_autoptr(Settings) quick = site_with(text, NULL), plain = site_with(text, "scheduler.skip=false");
        g_autoptr(json_t) expected = validate_conduct(plain, record, NULL);
        if (!expected)
            continue; /* no start lies in the measured window */
        g_autoptr(json_t) result = validated(quick, record);
        /* Not the findings: of two policies that each keep a job off some hosts, either may be named. */
        for (const char *const *key = (const char *[]){"conclusion", "replay", "warnings", NULL}; *key; key++)
            cr_expect(json_equal(json_object_get(result, *key), json_object_get(expected, *key)),
                      "seed %d: %s", seed, *key);
        disagreeing += json_at(result, "early") > 0;
    }
    cr_assert_geq(disagreeing, 5 * seed_count());
}

static const char *const queues[] = {"red", "green", "blue"};

Test(feedback, a_limit_that_is_taken_out_is_named) {
    for (int seed = 1; seed <= seed_count(); seed++) {
        const int kind = pick(seed, 4, 3), gpus = 8 + 4 * pick(seed, 5, 2);
        const char *queue = queues[pick(seed, 6, 3)];
        g_autofree char *set = kind == 0   ? g_strdup_printf("limits=[{per_user: all, gpus: %d}]", gpus)
                               : kind == 1 ? g_strdup_printf("limits=[{queues: %s, gpus: %d}]", queue, gpus)
                                           : g_strdup("limits=[{per_user: all, jobs: 2}]");
        g_autofree char *words = kind == 0 ? g_strdup_printf("never held more than %d GPUs", gpus)
                                 : kind == 1
                                     ? g_strdup_printf("Queue %s never held more than %d GPUs", queue, gpus)
                                     : g_strdup("never held more than 2 running jobs");
        assert_named(seed, set, "limit", words);
    }
}

Test(feedback, a_window_that_is_taken_out_is_named) {
    for (int seed = 1; seed <= seed_count(); seed++) {
        const char *queue = queues[pick(seed, 6, 3)];
        const int opens = pick(seed, 4, 24), closes = (opens + 8 + pick(seed, 5, 8)) % 24;
        g_autofree char *set = g_strdup_printf("queues.%s.window=\"%d:00-%d:00\"", queue, opens, closes);
        g_autofree char *words = g_strdup_printf("Jobs of queue %s started", queue);
        assert_named(seed, set, "window", words);
    }
}

Test(feedback, a_priority_that_is_taken_out_is_named) {
    for (int seed = 1; seed <= seed_count(); seed++) {
        const char *queue = queues[pick(seed, 6, 3)];
        g_autofree char *set = g_strdup_printf("queues.%s.priority=50", queue);
        g_autofree char *words = g_strdup_printf("Jobs of queue %s passed", queue);
        assert_named(seed, set, "priority", words);
    }
}
