jobs: 2000
load: 0.85
capacity: 64
daily: 0.5
weekly: 0.6
user: {zipf: {count: 20, exponent: 1}}
queue: {choice: {short: 3, long: 1}}
gpus: {choice: {1: 0.6, 2: 0.15, 4: 0.1, 8: 0.15}}
duration: {lognormal: {median: 40m, sigma: 1.4}, max: 2d}
limit: {uniform: [1.2, 3], times: duration}
