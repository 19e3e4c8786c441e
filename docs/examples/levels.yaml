# A GPU requirement at each level below the job, for `gpuqsim gpu-req`.
cluster:
  pools:
    gpu: {type: dgx-h100, count: 2}
scheduler:
  gpu_req: "mode=exclusive_process"
  gpu_req_merge: true
queues:
  normal: {}
  infer: {gpu_req: "mps=per_gpu,share"}
applications:
  ompi: {gpu_req: "num=1/task"}
workload:
  jobs:
    - {id: train, submit: 0, duration: 2h, bsub: '-n 16 -app ompi -R "span[ptile=8]" -W 3:00'}
    - {id: serve, submit: 5m, duration: 1h, gpu_util: 0.3, bsub: '-q infer -gpu gmem=20G -J "serve[1-4]"'}
