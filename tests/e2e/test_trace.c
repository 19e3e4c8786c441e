#include "tests/support/support.h"

#define EXAMPLES SOURCE_DIR "/docs/examples/traces/"

Test(trace, profiles_a_log) {
    const json_t *profile = shell_json("gzip -c '" EXAMPLES "lsb.acct' | gpuqsim trace - --json");
    cr_assert_str_eq(json_string_value(json_object_get(profile, "format")), "lsb.acct");
    cr_assert_eq(json_at(profile, "jobs"), 2);
    cr_assert_eq(json_at(profile, "reasons.never started"), 1);
    cr_assert_eq(json_at(profile, "gpu_jobs"), 2);
    cr_assert_eq(json_at(profile, "gpu_seconds"), 2 * 3600 + 2 * 3600);
    cr_assert_eq(json_at(profile, "offered.gpus"), 14400.0 / 600);
    cr_assert_eq(json_at(profile, "recorded_wait_s.max"), 3060);
    cr_assert_eq(json_at(profile, "users.count"), 2);
}

Test(trace, a_converted_trace_replays_to_the_same_schedule) {
    const char *const files[] = {"jobs.csv", "sacct.txt", "lsb.acct"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const Ran before =
            shell("gpuqsim run --trace '" EXAMPLES "%s' --hosts 2xdgx-h100 --jobs-csv -", files[i]);
        const Ran after = shell("gpuqsim trace '" EXAMPLES
                                "%s' --to - | gpuqsim run --trace - --hosts 2xdgx-h100 --jobs-csv -",
                                files[i]);
        assert_contains(before.out, ",done,");
        cr_assert_str_eq(after.out, before.out);
    }
}

Test(trace, takes_workload_keys_and_never_overwrites_its_input) {
    scratch_file("t.csv", "at,duration,gpus\n0,10,2\n");
    assert_refused(shell("gpuqsim trace t.csv"), "workload.columns");
    cr_assert_eq(
        json_at(
            shell_json("gpuqsim trace t.csv --set workload.columns.submit=at --set workload.scale=3 --json"),
            "gpu_seconds"),
        60);
    scratch_file("s.yaml", "workload: {trace: t.csv, columns: {submit: at}}\n");
    assert_refused(shell("gpuqsim trace s.yaml --to t.csv"), "overwrite");
}

Test(generate, writes_the_jobs_that_a_run_would_draw) {
    scratch_file("s.yaml", "seed: 5\nworkload: {generate: {preset: itp, jobs: 200}}\n");
    const char *drawn = shell("gpuqsim run s.yaml --hosts 4xdgx-h100 --jobs-csv -").out;
    assert_contains(drawn, "\n200,");
    cr_assert_eq(
        shell(
            "gpuqsim generate s.yaml --to a.csv && gpuqsim generate itp --set workload.generate.jobs=200 "
            "--seed 5 --to b.csv && "
            "gpuqsim generate '{preset: itp, jobs: 200}' --to c.csv && cmp a.csv b.csv && ! cmp a.csv c.csv")
            .status,
        0);
    cr_assert_str_eq(shell("gpuqsim run --trace a.csv --hosts 4xdgx-h100 --jobs-csv -").out, drawn);
}

Test(generate, a_fault_in_the_spec_has_its_line) {
    scratch_file("spec.yaml", "jobs: 5\ninterarrival: 1\nduration: {exponentail: 5}\n");
    assert_refused(shell("gpuqsim generate spec.yaml --to out.csv"),
                   "spec.yaml:3: duration: unknown distribution");
    cr_assert_neq(shell("test -e out.csv").status, 0);
}
