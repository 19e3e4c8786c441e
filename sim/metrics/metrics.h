/* The running totals that a summary is made from. Only the summary's own files look inside. */
#pragma once

#include "sim/metrics/census.h"
#include "sim/metrics/daemons.h"
#include "sim/metrics/gpu_meters.h"
#include "sim/metrics/parts.h"
#include "sim/metrics/power.h"
#include "sim/metrics/summary.h"

/* The gauges, integrated over the window. */
typedef struct {
    Integral gpus, gpus_held, gpus_busy, gpus_fragmented, cpu, cpu_held;
    Integral idle_gpus[CAUSES], idle_for_domains;
    double energy, peak_power; /* in milliwatts times milliseconds, and milliwatts */
} Totals;

typedef struct {
    Time at;
    HostId host;
    HostStatus status;
    Time billed_until; /* of an elastic instance's release: where its rent stops counting, or NEVER */
} HostChange;

/* Whom an elastic instance has served since it was requested. */
typedef struct {
    Time requested;
    Time measured_until, others_until; /* the last stop of a job of the window, and of any other; or -1 */
} Lease;

typedef struct {
    const SummaryPart *part;
    void *state;
} UsedPart;

struct Metrics {
    const Model *model;
    Period window; /* as metrics_window gives it */
    Time last_end; /* NEVER until a job has stopped */
    Totals totals;
    Totals at_last_end; /* right whenever no job is running */
    Use lost;
    Use cut;               /* what jobs of the window had left to do when they were killed at their limits */
    Integral rented_later; /* their GPU time on elastic instances after the window, which is billed */
    Lease *leases;         /* by host; NULL if none is elastic */
    Use *pool_held;
    VEC(HostChange) host_changes; /* kept, since the window's end may be known only afterwards */
    GpuMeters meters;
    PowerMeter power;
    CensusTaker *census;
    Integral *corrections; /* see census_taker_new */
    JobId census_due;      /* see census_follow */
    Daemons daemons;
    VEC(UsedPart) parts;
    int64_t suspensions;
    bool has_sharing; /* some job uses MPS or a time-sliced GPU */
};

/* Once the engine has run: the window with its end, and the totals over it. */
Period metrics_period(const Metrics *metrics);
const Totals *metrics_totals(const Metrics *metrics);
