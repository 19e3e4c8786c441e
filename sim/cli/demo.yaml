# The built-in demo: two weeks of made-up jobs on a made-up cluster, at a made-up price.
cluster:
  pools:
    h100: {type: dgx-h100, count: 16, purchase: {price: 300000, years: 4}}
scheduler: {backfill: easy}
workload:
  generate:
    jobs: 3000
    interarrival: {exponential: 400}
    duration: {lognormal: {median: 80m, sigma: 1.2}}
    limit: 2d
    gpus: {choice: {1: 0.5, 2: 0.15, 4: 0.15, 8: 0.15, 32: 0.05}}
    user: {choice: {vision: 0.45, language: 0.35, robotics: 0.2}}
