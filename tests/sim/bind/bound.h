/* Binds a scenario that is written in a test, and spells out what its jobs came to. */
#pragma once

#include "tests/support/support.h"

#include "core/base/bitset.h"
#include "sim/study/trial.h"

static inline Trial *try_binding(const char *yaml, GError **error) {
    g_autoptr(Settings) settings = settings_load(&(SettingsInput){.path = "test.yaml", .text = yaml}, error);
    return settings ? trial_new(settings, NULL, (TrialDraws){0}, error) : NULL;
}

/* Each of `jobs` is the fields of one but for `submit` and `duration`, which are 0 and 100 unless it has
 * them. */
static inline Trial *bound(const char *scenario, const char *const *jobs, size_t count) {
    g_autoptr(GString) yaml = g_string_new(scenario);
    g_string_append(yaml, "\nworkload:\n  jobs:\n");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(yaml, "  - {%s%s%s}\n", strstr(jobs[i], "submit:") ? "" : "submit: 0, ",
                               strstr(jobs[i], "duration:") ? "" : "duration: 100, ", jobs[i]);
    g_autoptr(GError) error = NULL;
    Trial *trial = try_binding(yaml->str, &error);
    cr_assert(trial, "%s", error ? error->message : "");
    return trial;
}

#define BOUND(scenario, ...)                                                                                 \
    bound(scenario, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static inline void chunk_spell(const Model *model, const Chunk *chunk, GString *text) {
    static const char *const spans[] = {"any", "one", "tile", "block", "stripe"};
    static const char *const rules[] = {"host", "task", "job", "by-tasks", "by-gpus"};
    static const char *const uses[] = {"", "exclusive", "mps", "shared", "fraction", "mig", "vgpu"};
    const Cluster *cluster = &model->scenario->cluster;
    g_string_append_printf(text, chunk->max_tasks > chunk->min_tasks ? "%d..%d" : "%d", chunk->min_tasks,
                           chunk->max_tasks);
    g_string_append_printf(text, chunk->span_size ? " %s%d" : " %s", spans[chunk->span], chunk->span_size);
    if (chunk->gpu.use)
        g_string_append_printf(text, " %s=%d/%s", uses[chunk->gpu.use], chunk->gpu.count,
                               rules[chunk->gpu.rule]);
    for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++)
        if (claim->resource != RESOURCE_CPU || claim->rule != CLAIM_PER_TASK)
            g_string_append_printf(text, " %s=%ld/%s", cluster->resources[claim->resource].name,
                                   (long)claim->amount, rules[claim->rule]);
    g_string_append(text, chunk->select ? " select on" : " on");
    BITSET_EACH (host, chunk->hosts->bits, cluster->host_count)
        g_string_append_printf(text, " %s", cluster->hosts[host].name);
}

/* "TASKS SPAN GPUS CLAIMS on HOSTS", with + between chunks and | between alternatives; or the refusal. */
static inline char *job_spell(const Model *model, JobId job) {
    const JobClass *class = model_class(model, job);
    GString *text = g_string_new(class->refusal);
    for (uint32_t i = 0; class->shape && i < class->shape->alternative_count; i++)
        for (uint32_t j = 0; j < class->shape->alternatives[i].chunk_count; j++)
            chunk_spell(model, &class->shape->alternatives[i].chunks[j],
                        g_string_append(text, j   ? " + "
                                              : i ? " | "
                                                  : ""));
    return g_string_free(text, false);
}

/* Each case is a job's fields and what it must come to. */
static inline void assert_bound(const char *scenario, const char *const cases[][2], size_t count) {
    g_autofree const char **jobs = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        jobs[i] = cases[i][0];
    g_autoptr(Trial) trial = bound(scenario, jobs, count);
    for (JobId job = 0; job < count; job++) {
        g_autofree char *got = job_spell(trial->model, job);
        cr_expect_str_eq(got, cases[job][1], "%s\n  gives %s\n  and not %s", jobs[job], got, cases[job][1]);
    }
}

static inline char *warnings_text(const Model *model) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < model->warnings.count; i++)
        g_string_append_printf(text, "%s\n", model->warnings.items[i]);
    return g_string_free(text, false);
}
