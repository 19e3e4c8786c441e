/* Input past each limit of docs/limits.md is refused with exit status 2, quickly and in little memory. */
#include "tests/support/support.h"

/* Processor time, not wall time, so that a busy machine fails nothing. AddressSanitizer is slow, and reserves
 * terabytes of addresses. */
#ifdef __SANITIZE_ADDRESS__
#define CAPS ""
#else
#define CAPS "ulimit -v 1048576; ulimit -t 5; "
#endif

/* `many N FORMAT` prints the format for each number from 1 to N. */
#define TOOLS                                                                                                \
    "many() { awk -v n=\"$1\" -v f=\"$2\" 'BEGIN { for (i = 1; i <= n; i++) printf f, i, i + 1 }'; }; "      \
    "letters() { head -c \"$1\" /dev/zero | tr '\\0' \"$2\"; }; "

typedef struct {
    const char *make;    /* a shell command that prints the file `in` */
    const char *command; /* of gpuqsim */
    const char *part;    /* of the message */
} Excess;

static void assert_all_refused(const Excess *rows) {
    scratch_file("one.csv", "submit,duration\n0,1\n");
    for (const Excess *row = rows; row->make; row++) {
        const Ran ran = shell(TOOLS "(%s) >in; " CAPS "gpuqsim %s", row->make, row->command);
        cr_expect(ran.status == 2 && strstr(ran.err, row->part),
                  "%s | %s: status %d, and not \"%s\" but: %.300s", row->make, row->command, ran.status,
                  row->part, ran.err);
    }
}

#define RUN "run --hosts 1xdgx-1 --trace in"
#define SCENARIO "run in --hosts 1xdgx-1 --trace one.csv"
#define CLUSTER "run in --trace one.csv"
#define POOL(yaml) "echo 'cluster: {pools: {a: " yaml "}}'", CLUSTER

Test(limits, of_traces) {
    assert_all_refused((const Excess[]){
        {"echo submit,duration; letters 1048577 1", RUN, "in:2: the line is longer than the limit"},
        {"letters 10000000 1 | gzip >gz; for i in $(seq 200); do cat gz; done", RUN, "longer than the limit"},
        {"printf 'submit,duration,name\\n0,1,\"'; many 300000 'line\\n'", RUN, "quote"},
        {"printf submit,duration; many 2000 ,c%d; echo", RUN, "limit of 2000 columns"},
        {"printf 'submit,duration\\n0,110000d\\n'", RUN, "300 years"},
        {"printf 'submit,duration\\n1971-01-01,1\\n2400-01-01,1\\n'", RUN, "300 years"},
        {"echo 1 1e10 0 1 1 -1 -1 1 -1 -1 1 1 1 -1 -1 -1 -1 -1", RUN, "300 years"},
        {"true", "run --hosts 1xdgx-1 --trace one.csv --set workload.scale=50000001", "scale"},
        {"true", "generate '{jobs: 50000001, interarrival: 1, duration: 1}'", "limit of"},
        {"true", "generate '{jobs: 400, interarrival: 365d, duration: 1}'", "limit of 300 years"},
        {"true", "generate '{jobs: 1, submit: 0, duration: 1, user: {zipf: {count: 1000001, exponent: 1}}}'",
         "1,000,000"},
        {0},
    });
}

#ifndef __SANITIZE_ADDRESS__
Test(limits, of_a_memory_cap) {
    assert_all_refused((const Excess[]){
        {"echo submit,duration | gzip; many 1000000 '0,1\\n' | gzip >gz; for i in $(seq 60); do cat gz; done",
         RUN, "in:4194306: the workload is past the limit of 4,194,304 jobs"},
        {"echo submit,duration,id | gzip; { printf 0,1,; letters 1000000 a; echo; } | gzip >gz; "
         "cat $(many 2000 'gz ')",
         RUN, "128 MiB of ids"},
        {"true", "generate '{jobs: 5000000, interarrival: 1, duration: 1}'", "limit of 4,194,304"},
        {0},
    });
}

Test(limits, running_out_of_memory_is_no_crash) {
    const Ran ran =
        shell("ulimit -d 100000; gpuqsim generate '{jobs: 3000000, interarrival: 1, duration: 1}'");
    cr_assert_eq(ran.status, 3, "%s", ran.err);
    assert_contains(ran.err, "gpuqsim: out of memory");
}
#endif

#define BSUB(words) "echo submit,duration,bsub; printf '0,1,'; " words "; echo", RUN

Test(limits, of_requests) {
    assert_all_refused((const Excess[]){
        {BSUB("printf -- '-J a[1-1000001]'"), "array is past the limit of 1000000"},
        {BSUB("printf -- '-J a[1-9000000000000000000]'"), "array is past the limit"},
        {"echo submit,duration,bsub; many 51 '0,1,-J a[1-1000000]\\n'", RUN, "elements of arrays"},
        {BSUB("printf -- '-R select['; letters 100000 '('"),
         "nesting of an expression is past the limit of 64"},
        {BSUB("printf -- '-w '; letters 100000 '('"), "nesting of an expression"},
        {BSUB("printf -- '-R select[a'; many 4096 '&&a'; printf ']'"), "limit of 4096"},
        {BSUB("printf -- '-w a'; many 4096 '||a'"), "limit of 4096"},
        {BSUB("printf -- '-R rusage[mem=1'; many 64 '||mem=%d'; printf ']'"),
         "alternatives is past the limit of 64"},
        {BSUB("many 129 '-R mem>%d '"), "limit of 128"},
        {0},
    });
}

Test(limits, of_clusters) {
    assert_all_refused((const Excess[]){
        {"true", "run --trace one.csv --hosts 200001xdgx-1", "200000"},
        {"true", "run --trace one.csv --hosts 150000xdgx-1,150000xdgx-2", "limit of 200000 hosts"},
        {POOL("{type: dgx-1, elastic: {max: 200000}}"), "limit of 200000 hosts"},
        {POOL("{type: dgx-1, names: [\"a[1-999][1-999][1-999]\"]}"), "200000"},
        {POOL("{type: dgx-1, names: [\"a[1-1000000000]\"]}"), "range"},
        {POOL("{type: dgx-1, names: ['$(letters 256 a)']}"), "255 bytes"},
        {POOL("{type: {gpus: 33}}"), "32"},
        {POOL("{type: {sockets: 17}}"), "16"},
        {POOL("{type: {sockets: 16, cores_per_socket: 1000000, threads_per_core: 64}}"),
         "limit of 100000000"},
        {"echo 'cluster:\n pools:'; many 1001 '  p%d: {type: dgx-1}\\n'", CLUSTER, "1000"},
        {"echo 'cluster:\n resources:'; many 1001 '  r%d: 1\\n'", SCENARIO, "limit of 1000 resources"},
        {"echo name,cpus; many 200001 'n%d,1\\n'", "run --trace one.csv --set cluster.nodes=in",
         "limit of 200000"},
        {"echo name,cpus; many 1001 'n%d,%d\\n'", "run --trace one.csv --set cluster.nodes=in", "1000"},
        {"echo 'cluster: {pools: {a: {type: {gpus: 17, links: [[0, 1'; many 15 ', 0'; echo '], [1'; "
         "many 16 ', 0'; echo ']'; many 15 \", [0$(many 16 ', 0')]\"; echo ']}}}}'",
         CLUSTER, "more than 16 GPUs"},
        {"yes | head -c 17000000", "topology ./in", "limit of 16 MiB"},
        {"many 100000 '<a>'", "topology ./in", "limit of 64"},
        {0},
    });
}

Test(limits, of_scenarios) {
    assert_all_refused((const Excess[]){
        {"letters 1000000 '['", SCENARIO, "64"},
        {"echo 'k1: &a1 x'; many 100 '- [*a%d]\\n' | awk '{ print \"k\" NR + 1 \": &a\" NR + 1, $2 }'",
         SCENARIO, "64"},
        {"echo 'k0: &a0 x'; for i in $(seq 40); do echo \"k$i: &a$i [*a$((i - 1)), *a$((i - 1))]\"; done",
         SCENARIO, "2000000"},
        {"letters 34000000 '\\n'", SCENARIO, "limit of 32 MiB"},
        {"printf 'lsf: '; letters 1048577 a", SCENARIO, "limit of 1048576"},
        {"echo queues:; many 10001 ' q%d: {}\\n'", SCENARIO, "10000"},
        {"echo groups:; many 100 ' g%d: [g%d]\\n'", SCENARIO, "64"},
        {"printf 'queues: {q: {window: \"'; many 101 '1-2 '; echo '\"}}'", SCENARIO, "100"},
        {"echo groups:; for g in a b c; do printf \" $g: \"; many 400000 'u '; echo; done", SCENARIO,
         "1000000"},
        {"echo queues:; for h in $(seq 0 20); do many 50 \" q$h-%d: {window: '$h:%d-24:00'}\\n\"; done",
         SCENARIO, "limit of 1000 different windows"},
        {"echo 'cluster: {pools: {a: {type: dgx-1, count: 200000}}}\nqueues: {q: {hosts: ['; many 11000 "
         "'a-*,'; echo ']}}'",
         CLUSTER, "limit of 256 MiB"},
        {"printf 'groups:\n g: '; many 1000 'u%d '; printf '\n h: '; many 5000 'g '", SCENARIO,
         "limit of 256 MiB"},
        {0},
    });
}

#define STUDY(command) command " --hosts 2000xdgx-1 --trace in"

Test(limits, of_studies) {
    assert_all_refused((const Excess[]){
        {"cat one.csv", STUDY("sweep --vary seed=1..1000000000 --db x.db"), "100000"},
        {"cat one.csv", STUDY("sweep --vary seed=1,2 --shard 1/100001 --db x.db"), "100000"},
        {"cat one.csv", STUDY("compare --vary seed=1,2 --threads 1025"), "1,024"},
        {"printf 'submit,duration,gpus\\n0,1,0.001\\n'", STUDY("fill --threads 1"), "10000000"},
        {"letters 17000000 ' '", "check --hosts 1xdgx-1 --trace one.csv --baseline in", "limit of 16 MiB"},
        {0},
    });
}

#define LSF_FILE(name) "mkdir -p conf; rm -f conf/*; exec >conf/" name "; "
#define LSF "run --hosts 1xdgx-1 --trace one.csv --lsf conf"

Test(limits, of_lsf_directories) {
    assert_all_refused((const Excess[]){
        {LSF_FILE("lsb.queues") "for i in $(seq 70); do echo \"#INCLUDE \\\"f$((i + 1))\\\"\" >conf/f$i; "
                                "done; cat conf/f1",
         LSF, "limit of 64"},
        {LSF_FILE("lsb.queues") "echo >conf/f; many 1001 '#INCLUDE \"f\"\\n'", LSF, "limit of 1000 includes"},
        {LSF_FILE("lsb.queues") "many 1001 'Begin Queue\\nQUEUE_NAME=q%d\\nEnd Queue\\n'", LSF,
         "queues than the limit"},
        {LSF_FILE("lsb.queues") "yes \"#$(letters 999 a)\" | head -n 34000", LSF, "limit of 32 MiB"},
        {LSF_FILE("lsf.conf") "for i in 1 2 3; do printf K=; many 340000 'a '; echo; done", LSF,
         "limit of 1000000 words"},
        {LSF_FILE("lsf.cluster") "echo 'Begin Host\nHOSTNAME RESOURCES\nh[1-1000] ('$(many 1000 'r%d "
                                 "')')\nEnd Host'",
         LSF, "limit of 1000000 names"},
        {LSF_FILE("lsb.users") "echo 'Begin User\nUSER_NAME MAX_JOBS'; many 10001 'u%d 1\\n'; echo End User",
         LSF, "lsb.users:10003: the directory passes the limit of 10000 limits"},
        {0},
    });
}
