# An M/M/8 queue, for which theory gives the mean wait.
cluster: {pools: {gpu: dgx-h100}}
workload:
  generate:
    jobs: 1000000
    interarrival: {exponential: 30}
    duration: {exponential: 200}
    gpus: 1
