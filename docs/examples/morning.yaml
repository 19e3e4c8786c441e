# A morning on two small hosts, at a made-up price: few enough jobs to check every figure by hand.
cluster:
  pools:
    gpu: {type: {cores_per_socket: 16, gpus: 4}, count: 2, price: 20}
scheduler: {placement: spread}
workload:
  jobs:
    - {id: tune, user: ada, submit: 0, duration: 2h, gpus: 2}
    - {id: eval, user: ada, submit: 0, duration: 1h, gpus: 2}
    - {id: train, user: bo, submit: 30m, duration: 3h, gpus: 4}
    - {id: huge, user: bo, submit: 1h, duration: 1h, gpus: 16}
