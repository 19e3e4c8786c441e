#include "tests/support/support.h"

#define FIXTURE "'" SOURCE_DIR "/tests/fixtures/scenario-v1.yaml'"

Test(config, a_version_1_scenario_still_runs) {
    const json_t *result = shell_json("gpuqsim run " FIXTURE " --json");
    /* `first` is preempted at its second checkpoint, waits 10m, and pays 30 s to restart. */
    cr_assert_eq(json_at(result, "jobs.done"), 3);
    cr_assert_eq(json_at(result, "jobs.restarts"), 1);
    cr_assert_eq(json_at(result, "makespan_s"), 3600 + 600 + 30);
}

Test(config, its_yaml_runs_to_the_same_result_from_another_folder) {
    scratch_file("site/jobs.csv", "submit,duration,gpus\n0,100,8\n1,50,4\n2,10,2\n");
    scratch_file("site/nodes.csv", "name,cpus,gpus,gpu_model\nb,8,8,H100\na,8,2,H100\n");
    scratch_file("site/s.yaml", "workload: {trace: jobs.csv}\ncluster: {nodes: nodes.csv}\n");
    const char *flags = "site/s.yaml --set scheduler.backfill=none --seed 3";
    const Ran direct = shell("gpuqsim run %s --json", flags);
    const Ran printed = shell(
        "mkdir away && gpuqsim config %s > away/all.yaml && cd away && gpuqsim run all.yaml --json", flags);
    cr_assert_eq(direct.status, 0, "%s", direct.err);
    cr_assert_str_eq(printed.out, direct.out);
}

Test(config, printing_what_it_printed_changes_nothing) {
    const Ran first = shell("gpuqsim config " FIXTURE " | tee all.yaml");
    assert_contains(first.out, "labels:\n        gpu.isf.ibm.com: true\n");
    cr_assert_str_eq(shell("gpuqsim config all.yaml").out, first.out);
}

Test(config, json_has_numbers_as_numbers_and_names_as_text) {
    const json_t *result = shell_json("gpuqsim config --hosts 4xdgx-1 --set 'groups.g=[12]' --json");
    const json_t *scenario = json_object_get(result, "scenario");
    cr_assert_eq(json_at(scenario, "cluster.pools.dgx-1.count"), 4);
    cr_assert(json_is_true(json_object_get(json_object_get(scenario, "runtime"), "contention")));
    cr_assert(json_is_string(json_array_get(json_object_get(json_object_get(scenario, "groups"), "g"), 0)));
    cr_assert(json_is_array(json_object_get(result, "ignored")));
}

Test(config, an_lsf_directory_lies_under_the_scenario_and_flags) {
    scratch_file("conf/lsb.queues", "Begin Queue\nQUEUE_NAME = normal\nPRIORITY = 30\nNICE = 20\n"
                                    "RUNLIMIT = 60\nTASKLIMIT = 8\nEnd Queue\n");
    scratch_file("s.yaml", "lsf: conf\nqueues: {normal: {priority: 40}}\n");
    const json_t *result =
        shell_json("gpuqsim config s.yaml --hosts 1xdgx-1 --set queues.normal.limit= --json");
    const json_t *scenario = json_object_get(result, "scenario");
    cr_assert_eq(json_at(scenario, "queues.normal.priority"), 40);
    cr_assert_eq(json_at(scenario, "queues.normal.tasks.max"), 8);
    cr_assert_null(json_object_get(json_object_get(json_object_get(scenario, "queues"), "normal"), "limit"));
    cr_assert_null(json_object_get(scenario, "lsf"));
    cr_assert_eq(json_at(result, "ignored.0.line"), 4);
    assert_contains(shell("gpuqsim config s.yaml").out, "# ignored: conf/lsb.queues:4: NICE\n");
}

Test(config, checks_what_run_would) {
    assert_refused(shell("gpuqsim config --hosts 1xdgx-1 --set queues.q.hosts=nowhere"), "names no host");
    assert_refused(shell("gpuqsim config --set 'workload.jobs=[{submit: 0, duratoin: 1}]'"), "duration");
    assert_refused(shell("gpuqsim config absent.yaml"), "absent.yaml: cannot be read");
}

Test(config, json_keeps_a_jobs_text_as_text) {
    const Ran ran = shell(
        "gpuqsim config --hosts 1xdgx-1 --set 'workload.jobs=[{id: 1e3, submit: 7, duration: 1}]' --json");
    assert_contains(ran.out, "\"id\": \"1e3\"");
    assert_contains(ran.out, "\"submit\": 7");
}
