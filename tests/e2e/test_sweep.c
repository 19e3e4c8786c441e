/* sweep, its shards and job arrays, and merge-db. */
#include "tests/support/support.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>

#define SWEEP                                                                                                \
    "gpuqsim sweep s.yaml --vary cluster.pools.n.count=1..3 --vary scheduler.backfill=none,easy "            \
    "--replications 2"

/* Long enough to be stopped on the way. */
#define LONG_SWEEP "gpuqsim sweep s.yaml --vary seed=1..40 --set workload.generate.jobs=10000 --threads 2"

static void write_scenario(void) {
    scratch_file("s.yaml",
                 "cluster: {pools: {n: {type: {gpus: 8}, count: 3}}}\n"
                 "scheduler: {estimates: exact}\n"
                 "workload:\n"
                 "  generate: {jobs: 50, interarrival: {exponential: 100}, duration: {exponential: 600},\n"
                 "             gpus: {choice: {1: 0.8, 8: 0.2}}}\n");
}

TestSuite(sweep, .init = write_scenario);

static int append_row(void *rows, int count, char **cells, char **names) {
    (void)names;
    for (int i = 0; i < count; i++)
        g_string_append_printf(rows, "%s%c", cells[i] ? cells[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

/* The rows as text; empty if the file or the table is not there yet. */
static GString *query(const char *name, const char *sql) {
    GString *rows = g_string_new("");
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(scratch_path(name), &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK) {
        sqlite3_busy_timeout(db, 10000);
        sqlite3_exec(db, sql, append_row, rows, NULL);
    }
    sqlite3_close(db);
    return rows;
}

static int stored_runs(const char *name) {
    g_autoptr(GString) count = query(name, "SELECT count(*) FROM runs");
    return (int)g_ascii_strtoll(count->str, NULL, 10);
}

static void assert_same_rows(const char *a, const char *b) {
    static const char everything[] = "SELECT * FROM studies; SELECT * FROM runs";
    g_autoptr(GString) first = query(a, everything), second = query(b, everything);
    cr_assert(stored_runs(a) > 0);
    cr_assert_str_eq(first->str, second->str);
}

Test(sweep, stores_each_combination_as_run_would_give_it) {
    cr_assert(json_at(shell_json(SWEEP " --db all.db --json"), "made") == 12);
    g_autoptr(GString) wait = query("all.db", "SELECT wait_mean_s FROM runs WHERE replication = 0 AND "
                                              "name = 'cluster.pools.n.count=2 scheduler.backfill=easy'");
    const json_t *alone =
        shell_json("gpuqsim run s.yaml --json --set cluster.pools.n.count=2 --set scheduler.backfill=easy");
    cr_assert(json_at(alone, "wait_s.mean") > 0);
    cr_assert_float_eq(g_ascii_strtod(wait->str, NULL), json_at(alone, "wait_s.mean"), 1e-6);
}

Test(sweep, skips_what_is_stored_and_only_that) {
    shell_json(SWEEP " --db all.db --json --shard 2/3");
    const json_t *rest = shell_json(SWEEP " --db all.db --json");
    cr_assert(json_at(rest, "skipped") == 4 && json_at(rest, "made") == 8);
    cr_assert(json_at(shell_json("echo '# a remark' >>s.yaml;" SWEEP " --db all.db --json"), "made") == 0);
    const json_t *wider = shell_json("gpuqsim sweep s.yaml --vary cluster.pools.n.count=1..4 "
                                     "--vary scheduler.backfill=none,easy --db all.db --json");
    cr_assert(json_at(wider, "skipped") == 6 && json_at(wider, "made") == 2);
    cr_assert(json_at(shell_json(SWEEP " --db all.db --json --set scheduler.order=sjf"), "made") == 12);
}

Test(sweep, runs_again_when_a_file_that_it_reads_has_changed) {
    const char *command = "gpuqsim sweep --trace t.csv --set cluster.nodes=nodes.csv --db all.db --json";
    scratch_file("t.csv", "submit,duration,gpus\n0,9,1\n");
    scratch_file("nodes.csv", "sn,cpu_milli,memory_mib,gpu,model\na,8000,1024,2,T4\n");
    cr_assert(json_at(shell_json("%s", command), "made") == 1);
    cr_assert(json_at(shell_json("%s", command), "made") == 0);
    scratch_file("t.csv", "submit,duration,gpus\n0,8,1\n");
    cr_assert(json_at(shell_json("%s", command), "made") == 1);
    scratch_file("nodes.csv", "sn,cpu_milli,memory_mib,gpu,model\na,8000,1024,4,T4\n");
    cr_assert(json_at(shell_json("%s", command), "made") == 1);
}

Test(sweep, shards_merge_into_the_rows_of_a_whole_sweep) {
    cr_assert(shell(SWEEP " --db all.db --threads 3 && for i in 1 2 3 4 5; do " SWEEP
                          " --shard $i/5 --db $i.db || exit; done")
                  .status == 0);
    cr_assert(json_at(shell_json("gpuqsim merge-db out.db 5.db 3.db 1.db 2.db 4.db --json"), "added") == 12);
    assert_same_rows("all.db", "out.db");
    cr_assert(json_at(shell_json("gpuqsim merge-db out.db 2.db all.db --json"), "added") == 0);
    assert_same_rows("all.db", "out.db");
}

Test(sweep, merging_names_the_missing_shards) {
    const Ran part = shell("for i in 1 2 3 4; do " SWEEP
                           " --shard $i/4 --db $i.db; done; gpuqsim merge-db out.db 1.db 3.db");
    assert_contains(part.out, "the mean of only some of 2 replications");
    assert_contains(part.out, "has 6 of its 12 runs");
    assert_contains(part.err, "shards: 2/4, 4/4\n");
    assert_contains(shell("gpuqsim merge-db out.db 4.db").err, "shards: 2/4\n");
    cr_assert_str_empty(shell("gpuqsim merge-db out.db 2.db").err);
    assert_refused(shell("ln -s out.db link.db; gpuqsim merge-db out.db 1.db link.db"),
                   "it is the output too");
    assert_refused(shell("gpuqsim merge-db new.db 1.db 9.db"), "9.db");
    cr_assert(!g_file_test(scratch_path("new.db"), G_FILE_TEST_EXISTS));
}

/* Signals a sweep once it has stored some runs, and gives its exit status, or -1 if the signal killed it. */
static int stop_sweep(int signal) {
    const char *line = "PATH=$(dirname '" PROGRAM "'); exec " LONG_SWEEP " --db cut.db >out.txt 2>&1";
    const char *words[] = {"/bin/sh", "-c", line, NULL};
    GPid child = 0;
    cr_assert(g_spawn_async(scratch_path("."), (char **)words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                            &child, NULL));
    int status = 0;
    while (stored_runs("cut.db") < 2) {
        cr_assert(waitpid(child, &status, WNOHANG) == 0, "%s", scratch_read("out.txt"));
        g_usleep(1000);
    }
    cr_assert(kill(child, signal) == 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void assert_resumes(void) {
    g_autoptr(GString) integrity = query("cut.db", "PRAGMA integrity_check");
    cr_assert_str_eq(integrity->str, "ok\n");
    const int kept = stored_runs("cut.db");
    const json_t *rest = shell_json(LONG_SWEEP " --db cut.db --json");
    cr_assert(kept >= 2 && json_at(rest, "skipped") == kept && json_at(rest, "made") == 40 - kept);
    static const char runs[] = "SELECT key, position, metrics FROM runs ORDER BY position";
    shell_json(LONG_SWEEP " --db all.db --json");
    g_autoptr(GString) resumed = query("cut.db", runs), whole = query("all.db", runs);
    cr_assert_str_eq(resumed->str, whole->str);
}

Test(sweep, leaves_whole_runs_when_it_is_killed) {
    cr_assert(stop_sweep(SIGKILL) == -1);
    assert_resumes();
}

Test(sweep, keeps_what_is_finished_on_ctrl_c) {
    cr_assert(stop_sweep(SIGINT) == 3);
    assert_contains(scratch_read("out.txt"), "of 40 runs are in cut.db");
    assert_resumes();
}

/* Every character that means something to a shell, and a line that would be a directive. */
#define AWKWARD_SWEEP SWEEP " --set \"$(cat awkward)\""

static void write_awkward_setting(void) {
    scratch_file("awkward",
                 "workload.generate.project=\"it's $(touch made) `touch made` ; & * \\\\ \n#BSUB -n 9\"");
}

Test(sweep, the_lsf_script_quotes_every_word) {
    write_awkward_setting();
    const Ran ran = shell(
        AWKWARD_SWEEP " --db all.db && " AWKWARD_SWEEP " --db 'o u$t.db' --emit lsf --shards 2 >job && "
                      "here=$PWD && (cd / && LSB_JOBINDEX=1 sh $here/job && LSB_JOBINDEX=2 sh $here/job) && "
                      "sed -n 's/^#  *\\(gpuqsim merge-db\\)/\\1/p' job | sh");
    cr_assert(ran.status == 0, "%s", ran.err);
    assert_contains(scratch_read("job"), "\n#BSUB -J \"gpuqsim[1-2]\"\n");
    cr_assert(!strstr(scratch_read("job"), "\n#BSUB -n 9") &&
              !g_file_test(scratch_path("made"), G_FILE_TEST_EXISTS));
    assert_same_rows("all.db", "o u$t.db");
}

Test(sweep, the_slurm_script_runs_on_slurm) {
    write_awkward_setting();
    cr_assert(
        shell(AWKWARD_SWEEP " --db all.db && " AWKWARD_SWEEP " --db out.db --emit slurm --shards 3 >job")
            .status == 0);
    const Ran ran = shell("'" SOURCE_DIR "/tests/support/with-slurm' \"$(dirname '" PROGRAM
                          "')/slurm\" timeout 120 sbatch --wait job");
    if (ran.status == 77) {
        fputs(ran.err, stderr);
        cr_skip_test("Slurm cannot run here");
    }
    cr_assert(ran.status == 0, "%s%s", ran.err, shell("cat *.log").out);
    assert_contains(shell("cat gpuqsim-*-3.log").out, "Shard 3/3: 4 of 4 runs");
    cr_assert_str_empty(shell("gpuqsim merge-db out.db out.shard-*.db").err);
    assert_same_rows("all.db", "out.db");
}

Test(sweep, a_job_array_goes_through_the_tarballs_launcher) {
    const Ran ran = shell("GPUQSIM_LAUNCHER=/opt/bin/gpuqsim gpuqsim sweep '" SOURCE_DIR
                          "/docs/examples/morning.yaml' --vary seed=1..2 --db out.db --emit slurm");
    assert_contains(ran.out, "'/opt/bin/gpuqsim' 'sweep'");
}
