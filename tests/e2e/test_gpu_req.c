#include "tests/support/support.h"

static const char *text_at(const json_t *value, const char *key) {
    return json_string_value(json_object_get(value, key));
}

static const char *level_of(const json_t *result, const char *option) {
    return text_at(json_object_get(json_object_get(result, "options"), option), "level");
}

Test(gpu_req_command, names_the_level_behind_each_option) {
    const json_t *result =
        shell_json("gpuqsim gpu-req --job mode=exclusive_process --app gmem=1G --queue mps=yes "
                   "--cluster num=2/task:mps=no --merge --json");
    cr_assert_str_eq(text_at(result, "gpu_req"),
                     "num=2/task:mode=exclusive_process:mps=yes:j_exclusive=yes:gmem=1G");
    static const char *const levels[][2] = {{"num", "cluster"},
                                            {"mode", "job"},
                                            {"mps", "queue"},
                                            {"j_exclusive", "implied"},
                                            {"gmem", "application"}};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        cr_assert_str_eq(level_of(result, levels[i][0]), levels[i][1]);
    cr_assert_str_eq(level_of(shell_json("gpuqsim gpu-req --job num=2 --queue mps=yes --json"), "mps"),
                     "default");
}

Test(gpu_req_command, takes_levels_from_a_scenario) {
    scratch_file("site.yaml", "scheduler: {gpu_req: num=4}\nqueues: {normal: {}, gpu: {gpu_req: num=3}}\n"
                              "applications: {train: {gpu_req: num=2/task}}\n");
    static const char *const cases[][2] = {
        {"--job -", "num=4/host:"},
        {"--queue gpu", "num=3/host:"},
        {"--queue gpu --app train", "num=2/task:"},
        {"--job '-q gpu -R rusage[ngpus_physical=5]'", "num=5/host:"},
        {"--job - --cluster num=6", "num=6/host:"},
        {"", "Not a GPU job"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *out = shell("gpuqsim gpu-req site.yaml %s", cases[i][0]).out;
        assert_contains(out, cases[i][1]);
    }
    assert_refused(shell("gpuqsim gpu-req site.yaml --queue gpus"), "did you mean gpu?");
    assert_refused(shell("gpuqsim gpu-req site.yaml --app trian"), "did you mean train?");
}

Test(gpu_req_command, points_at_a_faulty_string) {
    assert_refused(shell("gpuqsim gpu-req --job - --queue num=1:mps=perhaps"), "--queue: mps=perhaps");
    assert_refused(shell("gpuqsim gpu-req --job gmem=1G --set scheduler.gpu_syntax=y"), "extend");
}
