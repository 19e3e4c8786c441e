/* Following a record. */
#include "sim/study/trial.h"
#include "tests/support/support.h"

static void ids_append(GString *log, const Engine *engine, const char *label, const IdList *jobs) {
    g_autoptr(GString) id = g_string_new(NULL);
    g_string_append(log, label);
    VEC_EACH (job, jobs)
        g_string_append(log, model_job_id(engine_model(engine), *job, id));
}

static void judged(void *log, Engine *engine, const IdList *would_start, const IdList *due) {
    g_string_append_printf(log, "|%g", time_seconds(engine_now(engine)));
    ids_append(log, engine, " would:", would_start);
    ids_append(log, engine, " due:", due);
}

static void forced(void *log, Engine *engine, JobId job, Forced how) {
    (void)engine, (void)job;
    g_string_append(log, how == FORCED_AS_RECORDED ? ""
                         : how == FORCED_ELSEWHERE ? " elsewhere"
                                                   : " nowhere");
}

static bool on_first_host(void *log, JobId job, uint64_t *hosts) {
    (void)log, (void)job;
    *hosts |= 1;
    return true;
}

/* What the engine told, once each job is found to have run just as recorded. */
static char *follow(const char *hosts, const char *jobs, Record record) {
    g_autofree char *text = g_strdup_printf(
        "cluster: {pools: {n: {type: {gpus: 1}, %s}}}\nworkload: {jobs: [%s]}\n", hosts, jobs);
    g_autoptr(Settings) settings =
        settings_load(&(SettingsInput){.path = scratch_file("s.yaml", text)}, NULL);
    g_autoptr(Trial) trial = trial_new(settings, NULL, (TrialDraws){0}, NULL);
    Time starts[8], ends[8];
    JobId by_start[8];
    for (JobId job = 0; job < trial->model->job_count; job++) {
        starts[job] = model_source(trial->model, job)->start;
        ends[job] = starts[job] + model_source(trial->model, job)->duration;
        JobId *at = &by_start[job];
        for (; at > by_start && starts[at[-1]] > starts[job]; at--)
            *at = at[-1];
        *at = job;
    }
    GString *log = g_string_new(NULL);
    trial->record = &(Record){
        log, starts, ends, by_start, .hosts_of = record.hosts_of, .judged = judged, .forced = forced};
    trial_replay(trial, NULL, 0);
    for (JobId job = 0; job < trial->model->job_count; job++) {
        const Outcome *outcome = &engine_outcomes(trial->engine)[job];
        cr_expect(outcome->state == JOB_DONE && outcome->start == starts[job] && outcome->end == ends[job]);
    }
    return g_string_free(log, false);
}

Test(record, jobs_run_as_recorded_whatever_the_scheduler_would_do) {
    g_autofree char *log = follow("count: 1",
                                  "{id: a, submit: 0, start: 30, duration: 50, limit: 10, gpus: 1},"
                                  "{id: b, submit: 5, start: 10, duration: 20, gpus: 1},"
                                  "{id: c, submit: 5, start: 90, begin: 500, duration: 5, gpus: 1}",
                                  (Record){0});
    cr_assert_str_eq(log, "|10 would:a due:b|30 would:a due:a|90 would: due:c");
}

Test(record, a_job_of_no_duration_makes_way_within_its_instant) {
    g_autofree char *log = follow("count: 1",
                                  "{id: a, submit: 0, start: 0, duration: 0, gpus: 1},"
                                  "{id: b, submit: 0, start: 0, duration: 20, gpus: 1}",
                                  (Record){0});
    cr_assert_str_eq(log, "|0 would:a due:ab|0 would:b due:b");
}

Test(record, a_record_that_overfills_its_hosts_is_still_followed) {
    g_autofree char *log = follow("count: 2",
                                  "{id: a, submit: 0, start: 0, duration: 9, gpus: 1},"
                                  "{id: b, submit: 1, start: 1, duration: 9, gpus: 1},"
                                  "{id: c, submit: 2, start: 2, duration: 9, gpus: 1}",
                                  (Record){.hosts_of = on_first_host});
    cr_assert_str_eq(log, "|0 would:a due:a|1 would:b due:b elsewhere|2 would: due:c nowhere");
}
