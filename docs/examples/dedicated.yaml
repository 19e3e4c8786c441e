# Ten IBM Cloud workers on dedicated hosts, each busy with one job, when a dedicated host fails.
cluster:
  pools:
    w: {type: cx2-32x64, count: 10, dedicated: {placement: spread, price: 9}}
  events:
    - {at: 3h, down: w-dh-1, for: 1h}
workload:
  generate: {jobs: 10, interarrival: 0, duration: 4h, cpus: 16}
