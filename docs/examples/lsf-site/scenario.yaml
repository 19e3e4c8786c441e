# The policy comes from conf/. LSF's files do not describe hardware, so the pools do.
lsf: conf
cluster:
  pools:
    gpu: {type: dgx-h100, names: ["gpu[01-04]"]}
    cpu: {type: {sockets: 2, cores_per_socket: 32, mem: 512G}, names: ["cpu[01-02]"]}
workload:
  trace: jobs.csv
