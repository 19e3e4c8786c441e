#include "tests/sim/bind/bound.h"

#define MIXED                                                                                                \
    "cluster: {pools: {m: {type: minsky, count: 3}, h: {type: dgx-h100, count: 2}, c: {type: {}}}}\n"

Test(plain, takes_as_few_hosts_of_one_type_as_it_can) {
    static const char *const cases[][2] = {
        {"gpus: 2", "1 tile1 exclusive=2/host on m-0 m-1 m-2 h-0 h-1"},
        {"gpus: 8", "1 tile1 exclusive=8/host on h-0 h-1 | 2 tile1 exclusive=4/host on m-0 m-1 m-2"},
        {"gpus: 13, gpu_model: A100|H100",
         "1 tile1 exclusive=8/host on h-0 h-1 + 1 tile1 exclusive=5/host on h-0 h-1"},
        /* 10 CPUs over 4, 4 and 1 GPUs are 4, 4 and 1, and one is over. */
        {"gpus: 9, cpus: 10, gpu_model: P100",
         "5 tile5 exclusive=4/host on m-0 m-1 m-2 + 4 tile4 exclusive=4/host on m-0 m-1 m-2 + "
         "1 tile1 exclusive=1/host on m-0 m-1 m-2"},
        {"gpus: 6, hosts: 3, cpus: 6, mem: 3G", "6 tile2 exclusive=2/host mem=-1/by-gpus on m-0 m-1 m-2"},
        {"gpus: 0.25, cpus: 2.5, gpu_model: H100", "3 tile3 fraction=1/host slots=2500/host on h-0 h-1"},
        {"cpus: 1", "1 one on m-0 m-1 m-2 h-0 h-1 c-0"},
        {"cpus: 2.5, mem: 1G", "3 any slots=2500/by-tasks mem=-1/by-tasks on m-0 m-1 m-2 h-0 h-1 c-0"},
        {"cpus: 7, hosts: 3", "3 tile3 on m-0 m-1 m-2 h-0 h-1 c-0 + 4 tile2 on m-0 m-1 m-2 h-0 h-1 c-0"},
        {"gpus: 17", "it needs more GPUs than the hosts that it may use can give"},
        {"gpus: 1, gpu_model: A10", "no GPU that it may use is of model A10"},
        {"cpus: 9, hosts: 9", "it needs more hosts than it may use"},
        {"gpus: 0.5, hosts: 2", "a share of a GPU or a vGPU is a part of one GPU, on one host"},
    };
    assert_bound(MIXED, cases, G_N_ELEMENTS(cases));
}

Test(plain, takes_the_options_of_its_queue) {
    static const char *const cases[][2] = {
        {"queue: wide, gpus: 1", "1 tile1 exclusive=1/host on n-0 n-1"},
        {"queue: wide, cpus: 1", "1 one on n-0 n-1"},
        {"queue: mps, gpus: 1", "1 tile1 mps=1/host on n-0 n-1"},
        {"queue: shared, gpus: 1", "1 tile1 shared=1/host on n-0 n-1"},
        {"queue: shared, gpus: 0.5", "1 tile1 fraction=1/host on n-0 n-1"},
        {"queue: linked, gpus: 3", "no host that it may use has that many GPUs linked together (glink)"},
        {"queue: res, cpus: 4", "4 tile2 mem=-1/host lic=1000/job on n-0 n-1"},
        {"queue: res, gpus: 5, mem: 9G", "1 tile1 exclusive=4/host mem=-1/by-gpus lic=1000/job on n-0 n-1 + "
                                         "1 tile1 exclusive=1/host mem=-1/by-gpus on n-0 n-1"},
    };
    assert_bound(
        "cluster: {pools: {n: {type: minsky, count: 2}}, resources: {lic: 4}}\n"
        "queues: {wide: {gpu_req: num=4}, mps: {gpu_req: 'mps=yes,share'}, linked: {gpu_req: glink=yes},\n"
        "  shared: {gpu_req: j_exclusive=no}, res: {res_req: 'rusage[mem=100:lic=1] span[ptile=2]'}}",
        cases, G_N_ELEMENTS(cases));
}

Test(plain, keeps_to_the_pools_that_serve_it) {
    static const char *const cases[][2] = {
        {"gpus: 1", "1 tile1 exclusive=1/host on pods-0"},
        {"vm: passthrough", "1 tile1 exclusive=1/host on whole-0"},
        {"vm: H100XM-20C", "1 tile1 vgpu=1/host on sliced-0"},
        {"vm: A100-20C", "no GPU that it may use has the vGPU profile A100-20C"},
        {"bsub: -gpu mig=3", "1 one mig=1/host on mig-0"},
        {"bsub: -gpu mig=1", "mig=1 needs a pool with mig: dynamic, or with such an instance"},
        {"bsub: -gpu mig=3:gmem=50G", "no GPU that it may use meets gmem=50G"},
        {"app: backup", "1 one on whole-0 sliced-0 mig-0"},
        {"app: nothing", "unknown application nothing"},
    };
    assert_bound("cluster: {pools: {pods: {type: {gpus: 1}, labels: [busy]}, whole: {type: {gpus: 1}, "
                 "gpu_workload: vm-passthrough},\n"
                 "  sliced: {type: {gpus: 1}, gpu_workload: vm-vgpu}, mig: {type: {gpus: 1}, mig: [3g.40gb, "
                 "3g.40gb]},\n"
                 "  login: {type: {gpus: 1}, slots: 0}}}\n"
                 "applications: {backup: {avoid_labels: [busy]}}",
                 cases, G_N_ELEMENTS(cases));
}

Test(plain, the_task_on_each_host_counts_against_its_queues_most) {
    static const char *const cases[][2] = {
        {"gpus: 8", "1 tile1 exclusive=8/host on h-0 h-1"}, /* not on two hosts of four */
        {"gpus: 16", "more tasks than TASKLIMIT allows (1)"},
    };
    assert_bound(MIXED "queues: {normal: {tasks: 1}}", cases, G_N_ELEMENTS(cases));
}
