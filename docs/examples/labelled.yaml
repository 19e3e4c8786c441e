# A backup takes every core of a GPU node, and the training job that follows has GPUs but no core.
cluster:
  pools:
    gpu: {type: {cores_per_socket: 48, gpus: 4, gpu_model: L40S}, labels: [gpu.isf.ibm.com]}
    compute: {type: {cores_per_socket: 64}}
applications:
  backup: {avoid_labels: [gpu.isf.ibm.com]}
workload:
  jobs:
    - {id: backup, app: backup, submit: 0, duration: 3h, cpus: 48}
    - {id: train, submit: 1h, duration: 2h, gpus: 4, cpus: 16}
