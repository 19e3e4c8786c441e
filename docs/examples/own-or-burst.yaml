# Training jobs on owned DGX H100s, which may overflow to Google Cloud. The prices of owning are made up.
cluster:
  pools:
    owned:
      type: dgx-h100
      count: 4
      purchase: {price: 300000, years: 4}
      price: 3 # power and space
    cloud: {type: a3-highgpu-8g, count: 0, elastic: {max: 8, after: 30m}}
scheduler: {placement: first-fit}
workload:
  generate:
    jobs: 1000
    interarrival: {exponential: 25m}
    duration: {lognormal: {median: 2h, sigma: 1}}
    gpus: {choice: {1: 0.5, 4: 0.3, 8: 0.2}}
