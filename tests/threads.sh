#!/bin/sh
# usage: tests/threads.sh PROGRAM
#
# Runs every study on several threads, for a program built with -DGPUQSIM_SANITIZE=thread. The first report fails it.
set -eu

program=$(realpath "$1")
tests=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$tests/../docs/examples/." "$scratch"
cd "$scratch"

# GLib's own allocator has locks that the sanitizer does not see.
export G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1

study() {
    echo "$*"
    "$program" "$@" --threads 4 >/dev/null
}

few=workload.generate.jobs=200
cat >site.yaml <<'END'
cluster:
  pools:
    a: {type: dgx-a100, count: 3, mig: dynamic, elastic: {max: 2}}
    b: {type: minsky, count: 3}
  failures: {per_1000_host_days: 500}
scheduler: {estimates: exact, order: fairshare}
workload: {trace: jobs.csv}
END
cat >jobs.csv <<'END'
submit,duration,user,gpus,bsub
0,3000,ann,12,
0,900,bob,0.5,
60,2000,ann,,"-n 4 -R ""span[ptile=2] select[ngpus>0] affinity[core(1)]"" -gpu num=1/task:glink=yes"
90,500,bob,,"-J a[1-30]%9 -gpu num=1:mps=yes,share"
95,700,cy,,-w done(a) -gpu mig=2
END

study compare site.yaml --vary scheduler.backfill=easy,conservative --vary workload.scale=1,2 --replications 3 --db all.db
study compare training.yaml --set $few --vary scheduler.placement=pack,fgd --replications 4
study plan training.yaml --set $few --vary cluster.pools.gpu.count=8..11 --goal 'wait_s.max<=30d' --replications 2
study sweep site.yaml --vary seed=1..4 --replications 2 --db all.db --shard 1/2
study sweep site.yaml --vary seed=1..4 --replications 2 --db all.db
study check site.yaml training.yaml --baseline gate.json --update --replications 2
study fill notebooks.yaml --set $few --vary scheduler.placement=fgd,random --replications 2

# A long trace has its jobs counted and its history measured, and is replayed and explained for `validate`, in the background.
awk -f "$tests/fixtures/long_trace.awk" >long.csv
for command in run validate; do
    echo "$command long.csv"
    "$program" $command --trace long.csv --set 'cluster.pools.n={type: {cores_per_socket: 8, gpus: 1}}' >/dev/null
done
