workload:
  trace: export.csv
  columns: {id: Ticket, user: Owner, submit: Queued at, duration: Ran for, gpus: Cards}
  defaults: {limit: 1d}
