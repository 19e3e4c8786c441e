# Fair share, and a queue whose jobs must end within the night. Those with longer limits wait for ever.
#: at most 30
scheduler: {backfill: easy, order: fairshare}
queues: {high: {priority: 80}, normal: {priority: 50}, low: {priority: 10, run_window: '19:00-7:00'}}
cluster: {pools: {gpu: {type: dgx-h100, count: 128}}}
workload:
  generate:
    jobs: 20000
    capacity: 1024
    daily: 0.4
    user: {zipf: {count: 500, exponent: 1}}
    duration: {lognormal: {median: 20m, sigma: 1.6}, max: 1d}
    limit: {uniform: [1.2, 4], times: duration}
    load: 0.9
    gpus: {choice: {1: 60, 2: 12, 4: 10, 8: 12, 16: 3, 32: 1.5, 64: 1}}
    queue: {choice: {high: 0.1, normal: 0.6, low: 0.3}}
