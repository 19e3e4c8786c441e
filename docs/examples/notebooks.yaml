# Made-up notebooks that take shares of a GPU, beside a few larger jobs.
cluster:
  pools:
    small: {type: {cores_per_socket: 32, gpus: 2, gpu_model: T4}, count: 30}
    large: {type: {cores_per_socket: 96, gpus: 8, gpu_model: T4}, count: 20}
scheduler: {placement: fgd}
workload:
  generate:
    jobs: 2000
    interarrival: {exponential: 30}
    duration: {lognormal: {median: 1h, sigma: 1}}
    gpus: {choice: {0.25: 0.15, 0.45: 0.2, 0.8: 0.2, 1: 0.4, 4: 0.05}}
    cpus: {choice: {4: 0.4, 12: 0.4, 16: 0.2}}
    hosts: 1
