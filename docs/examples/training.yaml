# Two weeks of made-up training jobs on sixteen hosts, bought for four years.
cluster:
  pools:
    gpu: {type: dgx-h100, count: 16, purchase: {price: 300000, years: 4}}
scheduler: {backfill: easy, placement: pack}
workload:
  generate:
    jobs: 4000
    interarrival: {exponential: 5m}
    duration: {lognormal: {median: 1h, sigma: 1.1}}
    limit: 3d
    gpus: {choice: {1: 0.5, 2: 0.15, 4: 0.1, 8: 0.2, 16: 0.05}}
