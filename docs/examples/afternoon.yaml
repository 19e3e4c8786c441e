# Five jobs on two small hosts, for `explain` and `show`.
cluster:
  pools:
    gpu: {type: {gpus: 4, sockets: 2, cores_per_socket: 8, mem: 512G, links: switch}, count: 2}
scheduler: {backfill: easy, gpu_req_merge: true}
queues:
  normal: {gpu_req: "j_exclusive=yes"}
workload:
  jobs:
    - {id: 101, user: ana, submit: 0, duration: 2h, bsub: -J train -W 2:00 -n 3 -gpu num=3}
    - {id: 102, user: ben, submit: 0, duration: 1h, bsub: -J tune -W 2:00 -n 2 -gpu num=2}
    - id: 103
      user: cho
      submit: 10m
      duration: 1h
      bsub: -J mpi -W 1:00 -n 4 -gpu num=2/task -R "span[ptile=2] affinity[core(4)]"
    - {id: 104, user: ben, submit: 20m, duration: 1h, gpu_util: 0.8, bsub: -J infer -W 4:00 -gpu j_exclusive=no}
    - {id: 105, user: ana, submit: 200m, duration: 20m, gpu_util: 0.8, bsub: -J probe -W 1:00 -gpu j_exclusive=no:gpack=yes}
