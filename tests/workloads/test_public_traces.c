#include "tests/workloads/loading.h"

Test(swf, rows_are_jobs_or_are_counted) {
    const char *csv = "id,user,project,queue,submit,duration,limit,cpus,start,max_procs\n"
                      "1,3,4,2,0,100,60,8,5,64\n"
                      "4,,,,30,7.5,,2,,\n";
    g_autofree char *wanted =
        g_strconcat(csv, "1 part of a job that has a row of its own\n1 no run time\n1 no processors\n", NULL);
    assert_loads_as(trace("; MaxNodes: 16\n; MaxProcs: 64\n"
                          " 1  0  5 100  4 9.25 -1  8 60 -1 1  3  4 -1  2 -1 -1 -1\n"
                          " 1  0  5  40  4   -1 -1  8 60 -1 2  3  4 -1  2 -1 -1 -1\n"
                          " 2 10  0   0  4   -1 -1  4 60 -1 5  3  4 -1  2 -1 -1 -1\n\n"
                          " 3 20  0  10 -1   -1 -1 -1 60 -1 1  3  4 -1  2 -1 -1 -1\n"
                          " 4 30 -1 7.5  2   -1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1"),
                    wanted);
    assert_loads_as(trace(csv), csv);
}

Test(swf, tabs_and_huge_numbers_take_the_careful_path) {
    assert_loads_as(
        trace("; MaxProcs: 4\n7\t1.5\t-1\t2\t3\t-1\t-1\t-1\t-1\t-1\t1\t-1\t-1\t-1\t-1\t-1\t-1\t-1 ; note\n"),
        "id,submit,duration,cpus,max_procs\n7,1.5,2,3,4\n");
    assert_load_fails(trace("1 18446744073709551617 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
                      "t:1: field 2");
    assert_load_fails(trace("1 0 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1 2\n"), "more than the 18 fields");
}

Test(swf, the_machine_may_be_given_in_nodes) {
    g_autoptr(Workload) workload =
        load(trace("; MaxNodes: 16\n1 0 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"));
    cr_assert_eq(workload->max_procs, 16);
}

Test(swf, bad_rows_are_refused) {
    assert_load_fails(trace("; MaxProcs: 4\n1 0 0 1 1 -1\n"), "t:2: the row has 6 of the 18 fields");
    assert_load_fails(trace("; MaxProcs: 4\n1 0 0 nan 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
                      "t:2: field 4 is 'nan'");
    assert_load_fails(trace("1 -7 0 1 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
                      "t:1: the submit time is negative");
    assert_load_fails(trace("1 0 0 1e14 1 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"), "past the limit");
    assert_load_fails(trace_with("submit,duration\n0,1\n", "format: swf"),
                      "t:1: field 1 is 'submit,duration'");
}

Test(alibaba, pods_sit_on_one_node) {
    const char *pods = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,"
                       "deletion_time,scheduled_time\n"
                       "p0,6500,1024,1,460,T4|V100,LS,Running,10,100,15\n"
                       "p1,8000,2048,2,1000,,BE,Pending,20,30,\n";
    assert_loads_as(trace(pods), "id,submit,duration,gpus,cpus,mem,hosts,gpu_model,start\np0,10,85,0.46,6.5,"
                                 "1024,1,T4|V100,15\n1 never started\n");
    g_autoptr(Workload) all = try_load(trace(pods), true, NULL);
    cr_assert_eq(all->jobs.count, 2);
}

Test(alibaba, a_list_without_times_is_only_for_fill) {
    const char *pods = "name,cpu_milli,memory_mib,num_gpu,gpu_milli\np0,1000,1,8,1000\n";
    assert_load_fails(trace(pods), "only `gpuqsim fill`");
    g_autoptr(Workload) all = try_load(trace(pods), true, NULL);
    cr_assert_eq(all->requests.items[0].gpu_milli, 8000);
    assert_load_fails(trace("sn,cpu_milli,memory_mib,gpu,model\nn,1,1,1,T4\n"), "cluster.nodes");
}

Test(helios, the_queue_is_vc) {
    const char *log =
        "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue\n"
        "1,u,vcA,16,64,2,TIMEOUT,2020-06-09 18:00:00,2020-06-09 18:01:00,2020-06-09 19:01:00,3600,60\n"
        "2,u,vcA,9,9,2,FAILED,2020-06-09 18:00:00,2020-06-09 18:00:00,2020-06-09 18:00:02,2,0\n"
        "3,u,vcB,1,1,1,CANCELLED,2020-06-09 18:00:00,,,,\n";
    const char *wanted = "id,user,queue,submit,duration,gpus,cpus,hosts,start,outcome\n"
                         "1,u,vcA,2020-06-09T18:00:00,3600,16,64,2,2020-06-09T18:01:00,timeout\n"
                         "2,u,vcA,2020-06-09T18:00:00,2,9,9,,2020-06-09T18:00:00,\n1 never started\n";
    assert_loads_as(trace(log), wanted);
    assert_loads_as(trace_with(log, "format: csv"), wanted);
}

Test(acme, a_run_is_from_start_to_end_or_to_the_end_of_the_log) {
    assert_loads_as(trace("job_id,user,node_num,gpu_num,cpu_num,state,submit_time,start_time,end_time,fail_"
                          "time,duration,queue\n"
                          "a,u,1,8,8,RUNNING,2023-05-17 08:00:00+08:00,2023-05-17 08:00:05+08:00,,,,5\n"
                          "b,u,1,1,8,FAILED,2023-05-17 08:00:00+08:00,2023-05-17 08:00:10+08:00,,2023-05-17 "
                          "08:00:18+08:00,18,10\n"),
                    "id,user,submit,duration,gpus,cpus,hosts,start,outcome\n"
                    "a,u,2023-05-17T00:00:00,13,8,8,1,2023-05-17T00:00:05,running\n"
                    "b,u,2023-05-17T00:00:00,8,1,8,1,2023-05-17T00:00:10,\n");
}

Test(itp, is_known_by_its_columns) {
    const char *section = trace("job_id,submission_time,duration,num_gpu\nf6,50,1265,4");
    assert_loads_as(section, "id,submit,duration,gpus\nf6,50,1265,4\n");
    g_autoptr(Workload) workload = load(section);
    cr_assert_str_eq(workload->format, "itp");
}
