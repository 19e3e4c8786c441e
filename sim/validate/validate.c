#include "sim/validate/validate.h"

#include "core/base/background.h"
#include "sim/config/values.h"
#include "sim/study/metric.h"
#include "sim/validate/findings.h"
#include "sim/validate/replay.h"
#include "workloads/workloads.h"

#include <math.h>

Workload *validate_load(const Settings *settings, GError **error) {
    const Node *section = node_get(settings_tree(settings), "workload");
    g_autoptr(Workload) workload = workload_load_record(section, settings_seed(settings), error);
    if (!workload)
        return NULL;
    VEC_EACH (job, &workload->jobs)
        if (job->start != NEVER)
            return g_steal_pointer(&workload);
    fail_at(error, section->where,
            "no job of the workload has a recorded start, so there is nothing to validate against; give a "
            "log, or a "
            "table with a start column");
    return NULL;
}

/* The record is of the trace as it was: each run by itself, and none that never started. NULL if the workload
 * is that already. */
static Workload *recorded_runs_only(const Workload *workload, uint32_t *unstarted) {
    g_autofree bool *dropped = g_new(bool, workload->jobs.count);
    for (uint32_t job = 0; job < workload->jobs.count; job++)
        *unstarted += dropped[job] = workload->jobs.items[job].start == NEVER;
    if (*unstarted == 0 && !workload->has_preempted)
        return NULL;
    Workload *runs = workload_copy(workload);
    workload_drop_jobs(runs, dropped);
    runs->has_preempted = false;
    return runs;
}

typedef struct {
    int64_t starts, confirmed, early;
} Tallies;

static Tallies tallies_of(const Judgement *judgement) {
    Tallies tallies = {0};
    for (const JobJudgement *job = judgement->jobs; job < judgement->jobs + judgement->model->job_count;
         job++) {
        tallies.starts += job->judged;
        tallies.confirmed += job->judged && job->confirmed;
        tallies.early += job->judged && job->early;
    }
    return tallies;
}

static json_t *conclusion_json(const Tallies *tallies) {
    const double starts = (double)tallies->starts;
    g_autofree char *early = tallies->early == 0
                                 ? g_strdup("no job")
                                 : g_strdup_printf("%s job%s (%s)", format_count(tallies->early).text,
                                                   tallies->early == 1 ? "" : "s",
                                                   format_share((double)tallies->early / starts).text);
    g_autofree char *text = g_strdup_printf(
        "The model confirms %s of the site's %s start%s (%s), and would have started %s early.",
        format_count(tallies->confirmed).text, format_count(tallies->starts).text, starts == 1 ? "" : "s",
        format_share((double)tallies->confirmed / starts).text, early);
    return json_text(text);
}

G_GNUC_PRINTF(2, 3) static void note_add(json_t *notes, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    json_array_append_new(notes, json_text(text));
}

static json_t *notes_json(const Judgement *judgement, const Tallies *tallies, uint32_t unstarted,
                          bool scaled) {
    json_t *notes = json_array();
    const int64_t outside = judgement->model->job_count - tallies->starts;
    if (outside > 0)
        note_add(notes,
                 "Starts outside the measured window, which opens at %s, were followed but not judged: %s.",
                 instant_text(judgement, judgement->window.from).text, format_count(outside).text);
    if (unstarted > 0)
        note_add(notes, "Jobs with no recorded start were left out: %s.", format_count(unstarted).text);
    const GPtrArray *unknown = exec_hosts_unknown(judgement->hosts);
    if (unknown->len > 0 && !exec_hosts_any_known(judgement->hosts))
        note_add(notes,
                 "The record's hosts, such as %.60s, are none of the scenario's, so the model placed the "
                 "jobs itself; "
                 "give the pools the site's `names`.",
                 (const char *)unknown->pdata[0]);
    if (scaled)
        note_add(notes, "workload.scale was left aside, since the record is of the trace as it is.");
    return notes;
}

static json_t *replay_json(const json_t *summary) {
    const json_t *history = json_object_get(summary, "history");
    const bool of_gpus = g_strcmp0(json_string_value(json_object_get(history, "utilization_of")), "gpu") == 0;
    return json_pack("{s:O?, s:O?, s:O?}", "wait_s", json_object_get(summary, "wait_s"), "utilization",
                     summary_get(summary, of_gpus ? "gpu.utilization" : "slots.utilization"), "history",
                     history);
}

/* The warning that points here is no use here. */
static json_t *warnings_json(const json_t *summary) {
    const json_t *all = json_object_get(summary, "warnings");
    json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        if (!strstr(json_string_value(json_array_get(all, i)), "`gpuqsim validate`"))
            json_array_append(kept, json_array_get(all, i));
    return kept;
}

static json_t *judge(const Settings *settings, const Workload *workload, bool scaled, GError **error) {
    uint32_t unstarted = 0;
    g_autoptr(Workload) runs = recorded_runs_only(workload, &unstarted);
    g_autoptr(Trial) trial = trial_new(settings, runs ? runs : workload, (TrialDraws){0}, error);
    if (!trial)
        return NULL;
    g_autoptr(Judgement) judgement = judgement_new(trial->model, settings_tree(settings));
    Background indexing;
    background_begin(&indexing, judgement_index, judgement, trial->model->job_count);
    judgement_follow(judgement, trial);
    background_finish(&indexing);
    const Tallies tallies = tallies_of(judgement);
    if (tallies.starts == 0) {
        fail_at(error, NOWHERE,
                "no recorded start lies in the measured window; see measure.from and measure.to");
        return NULL;
    }
    return json_pack("{s:i, s:s, s:o, s:I, s:f, s:f, s:o, s:o, s:o}", "schema", 1, "study", "validate",
                     "conclusion", conclusion_json(&tallies), "starts", (json_int_t)tallies.starts,
                     "confirmed", (double)tallies.confirmed / (double)tallies.starts, "early",
                     (double)tallies.early / (double)tallies.starts, "slack_s",
                     json_seconds(judgement->slack), "findings", findings_json(judgement), "notes",
                     notes_json(judgement, &tallies, unstarted, scaled));
}

static double agreement(const json_t *result) {
    return json_number_value(json_object_get(result, "confirmed")) -
           json_number_value(json_object_get(result, "early"));
}

/* Slurm counts its periods of priority from its controller's start, which no log shows. So where the scenario
 * does not say, and priorities change with time, the phase is taken from the record. A long log has no one
 * phase, since the controller restarts. */
static json_t *judge_any_phase(const Settings *settings, const Workload *workload, bool scaled,
                               GError **error) {
    enum {
        PHASES = 12,
        MOST_JOBS = 5000,
    };
    const Node *scheduler = node_get(settings_tree(settings), "scheduler");
    const Node *keys = node_get(scheduler, "multifactor"), *weights = node_get(keys, "weights");
    g_autoptr(json_t) plain = judge(settings, workload, scaled, error);
    if (!plain || !value_is(scheduler, "order", "multifactor") || node_get(keys, "calc_offset") ||
        value_integer(weights, "age", 0) + value_integer(weights, "fairshare", 0) == 0 ||
        workload->jobs.count > MOST_JOBS)
        return g_steal_pointer(&plain);
    g_autoptr(json_t) best = json_incref(plain);
    for (int phase = 1; phase < PHASES; phase++) {
        const Time offset = value_duration(keys, "calc_period", 0) * phase / PHASES;
        g_autofree char *set =
            g_strconcat("scheduler.multifactor.calc_offset=", format_seconds(offset).text, NULL);
        g_autoptr(Settings) shifted = settings_with(settings, (const char *[]){set, NULL}, "validate", error);
        g_autoptr(json_t) result = shifted ? judge(shifted, workload, scaled, error) : NULL;
        if (!result)
            return NULL;
        if (agreement(result) <= agreement(best))
            continue;
        note_add(json_object_get(result, "notes"),
                 "No log shows when Slurm's periods of priority begin, so %d phases were tried, and this is "
                 "the best: %s. "
                 "With 0, %s are confirmed and %s early.",
                 PHASES, set, format_share(json_number_value(json_object_get(plain, "confirmed"))).text,
                 format_share(json_number_value(json_object_get(plain, "early"))).text);
        json_decref(best);
        best = g_steal_pointer(&result);
    }
    return g_steal_pointer(&best);
}

/* The scenario run freely, for comparing waits and use. */
typedef struct {
    const Settings *settings;
    const Workload *workload;
    GError *error;
} FreeRun;

/* Gives its parts of the result, or NULL. */
static void *free_run_conduct(void *context) {
    FreeRun *run = context;
    g_autoptr(Trial) trial = trial_new(run->settings, run->workload, (TrialDraws){0}, &run->error);
    if (!trial)
        return NULL;
    json_t *series = replay_series(trial);
    return json_pack("{s:o, s:o, s:o}", "replay", replay_json(trial->summary), "series", series, "warnings",
                     warnings_json(trial->summary));
}

json_t *validate_conduct(const Settings *given, const Workload *workload, GError **error) {
    static const char *const as_recorded[] = {"workload.scale=1", "workload.initial=empty", NULL};
    const bool scaled = value_number(node_get(settings_tree(given), "workload"), "scale", 1) != 1;
    g_autoptr(Settings) settings = settings_with(given, as_recorded, "validate", error);
    if (!settings)
        return NULL;
    FreeRun run = {settings, workload, NULL};
    Background running;
    background_begin(&running, free_run_conduct, &run, workload->jobs.count);
    g_autoptr(json_t) result = judge_any_phase(settings, workload, scaled, error);
    g_autoptr(json_t) parts = background_finish(&running);
    if (result && !parts)
        g_propagate_error(error, g_steal_pointer(&run.error));
    g_clear_error(&run.error);
    return result && parts && json_object_update(result, parts) == 0 ? g_steal_pointer(&result) : NULL;
}
