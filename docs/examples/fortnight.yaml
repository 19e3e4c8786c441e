# Two weeks of made-up jobs, busier by day and on weekdays, on twelve hosts at a made-up price.
cluster:
  pools:
    h100: {type: dgx-h100, count: 12, purchase: {price: 300000, years: 4}}
scheduler: {backfill: easy}
queues:
  normal: {}
  urgent: {priority: 10}
workload:
  generate:
    jobs: 3600
    interarrival: {exponential: 330}
    daily: 0.6
    weekly: 0.5
    duration: {lognormal: {median: 50m, sigma: 1.1}}
    limit: 1d
    gpus: {choice: {1: 0.4, 2: 0.15, 4: 0.2, 8: 0.2, 16: 0.05}}
    queue: {choice: {normal: 0.85, urgent: 0.15}}
