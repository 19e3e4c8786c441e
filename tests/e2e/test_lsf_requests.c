#include "tests/support/support.h"

#define THREE_HOSTS "--set 'cluster.pools.n={type: {cores_per_socket: 8, mem: 4G, gpus: 2}, count: 3}'"

/* The jobs CSV of a trace on three hosts, cut to id, state, start and hosts. */
static const char *scheduled(const char *trace) {
    scratch_file("jobs.csv", trace);
    const Ran ran =
        shell("gpuqsim run --trace jobs.csv " THREE_HOSTS " --verify --jobs-csv out.csv >/dev/null && "
              "tail -n +2 out.csv | cut -d, -f1,4,6,12");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    return ran.out;
}

Test(lsf_requests, a_compound_and_an_alternative_are_placed_term_by_term) {
    cr_assert_str_eq(scheduled("id,submit,duration,bsub\n"
                               "a,0,10,-R '1*{hname==n-2} + 4*{hname!=n-2 span[ptile=2]}'\n"
                               "b,0,10,-n 7 -R '{hname==n-0} || {span[hosts=1]}'\n"
                               "c,0,10,-x -m n-1\n"),
                     "a,done,0,2*n-0:2*n-1:1*n-2\nb,done,0,7*n-2\nc,done,10,1*n-1\n");
}

Test(lsf_requests, select_waits_for_the_load_that_it_asks_for) {
    cr_assert_str_eq(scheduled("id,submit,duration,bsub\n"
                               "a,0,10,-n 3 -R 'rusage[mem=3G] span[ptile=1]'\n"
                               "b,0,10,-R 'mem>2G'\n"
                               "c,0,10,-R 'mem>5G'\n"),
                     "a,done,0,1*n-0:1*n-1:1*n-2\nb,done,10,1*n-0\nc,rejected,,\n");
}

Test(lsf_requests, a_host_pattern_that_is_not_text_rejects_its_job) {
    cr_assert_str_eq(scheduled("id,submit,duration,bsub\na,0,10,-m *\xe0\nb,0,10,-m *-1\n"),
                     "a,rejected,,\nb,done,0,1*n-1\n");
}

Test(lsf_requests, memory_is_divided_over_hosts_with_unequal_tasks) {
    /* 3, 2 and 2 tasks take 3, 2 and 2 GiB. */
    cr_assert_str_eq(scheduled("id,submit,duration,cpus,hosts,mem\na,0,10,7,3,7G\n"),
                     "a,done,0,3*n-0:2*n-1:2*n-2\n");
}
