# Four teams' made-up inference jobs, each of which keeps a quarter of a GPU busy, on two hosts.
cluster:
  pools:
    gpu: {type: dgx-a100, count: 2}
queues:
  normal: {gpu_req: "mode=exclusive_process:mps=yes"}
workload:
  generate:
    jobs: 3000
    interarrival: {exponential: 2m}
    duration: {lognormal: {median: 20m, sigma: 0.9}}
    user: {choice: [ana, bo, chen, dee]}
    gpu_util: 0.25
    bsub: -J infer
