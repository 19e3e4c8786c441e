#include "tests/sim/bind/bound.h"

/* Lines that people really typed, on a cluster that has all that they ask for. */
Test(typed, each_line_is_understood_or_refused_for_a_true_reason) {
    static const char *const refused[][2] = {
        {"“", "typographic quotes"},
        {"!gv100", "gtile must be"},
        {"ngpus_excl_p", "LSB_GPU_NEW_SYNTAX"},
        {"ngpus_shared", "LSB_GPU_NEW_SYNTAX"},
        {"ngpus=1", "ngpus cannot be reserved"},
    };
    g_auto(GStrv) lines = g_strsplit(scratch_read(shared_path("data/lsf/bsub-lines.txt")), "\n", -1);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line && **line; line++) {
        g_autoptr(GString) job = g_string_new(*line);
        g_string_replace(job, "'", "''", 0);
        g_ptr_array_add(jobs, g_strdup_printf("bsub: '%s'", job->str));
    }
    g_autoptr(Trial) trial = bound(
        "cluster: {pools: {v: {type: dgx-1, labels: [V100, gpuhost]}, a: {type: dgx-a100, mig: dynamic},\n"
        "  h: {type: dgx-h100}, g: {type: dgx-h200}, p: {type: {gpus: 1, gpu_model: Tesla P100-PCIE-16GB}, "
        "labels: [p100]},\n"
        "  x: {type: {gpus: 1, gpu_model: NVIDIA GeForce GTX 1080 Ti}, names: [ld-gpu, ls-gpu, lt-gpu, "
        "lp-gpu, lg-gpu, lv-gpu, lu-gpu]}}}",
        (const char **)jobs->pdata, jobs->len);
    cr_assert_gt(jobs->len, 100);
    for (JobId job = 0; job < trial->model->job_count; job++) {
        const char *line = lines[trial->model->jobs[job].source], *reason = NULL;
        const char *refusal = model_class(trial->model, job)->refusal;
        for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
            reason = strstr(line, refused[i][0]) ? refused[i][1] : reason;
        cr_expect(reason ? refusal && strstr(refusal, reason) : !refusal, "%s: %s", line,
                  refusal ? refusal : "taken");
    }
}
