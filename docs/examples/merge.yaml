# The queue keeps each job alone on its GPUs. Users type only `num`, which without merging replaces all that the queue says.
cluster:
  pools:
    gpu: {type: dgx-a100, count: 4}
scheduler: {gpu_req_merge: false}
queues:
  normal: {gpu_req: "mode=exclusive_process"}
workload:
  generate:
    jobs: 3000
    interarrival: {exponential: 6m}
    duration: {lognormal: {median: 45m, sigma: 0.9}}
    gpu_util: 0.9
    bsub: {choice: {-gpu num=1: 0.6, -gpu num=2: 0.25, -gpu num=4: 0.1, -gpu num=8: 0.05}}
