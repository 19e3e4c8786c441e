/* The jobs that are running, and what each holds. */
#pragma once

#include "core/alloc/place.h"

/* What has befallen a running job that had to make way. Few have one. */
typedef struct {
    bool suspended;
    bool may_resume; /* something has been freed on its hosts since it last lacked room */
    uint32_t count;  /* how many times it has been suspended, the present one included */
    Time since;      /* when it was last suspended, or resumed */
    Time total;      /* how long its earlier suspensions lasted */
    Time evict_at;   /* when its grace time ends; NEVER if it has none */
    JobId by;        /* for whom; or NO_ID */
    Placement full;  /* while it holds less: all that it had, */
    Time full_end;   /* and when that was planned to end */
} Interruption;

typedef struct Running {
    uint32_t slot; /* a small number, which another job gets once this one has stopped */
    uint32_t partition;
    bool live;
    bool time_sliced; /* on some GPU */
    bool occupies;    /* the cluster state has its `placement` */
    bool holds;     /* it holds all of its place: it is not suspended, nor a victim that may yet be spared */
    bool tentative; /* a trial has started it, and will take it away again */
    Demand demand;
    Placement placement;
    Amount gpus, cpu; /* added up over its allocations */
    const JobClass *class;
    Time start;
    Time planned_end;                /* by its estimate, or its limit once it has outlived that; or NEVER */
    struct Running *earlier, *later; /* among its queue's jobs, in the order in which they started */
    Interruption *interruption;      /* or NULL */
    Allocation first_allocation;     /* most jobs have no other, and then `placement` points here */
} Running;

enum {
    BLOCK_SLOTS = 256
};

typedef struct {
    const Model *model;
    VEC(Running *) blocks; /* each of BLOCK_SLOTS records, which never move */
    uint32_t slot_count;
    IdList spare;
    VEC(Placement) spare_placements; /* memory for jobs of several allocations */
    Running **latest;                /* by queue */
    /* By host: the slots of the jobs there, once for each allocation. Unless `lists_every_job`, only of
     * jobs on time-sliced GPUs. */
    IdList *on_host;
    bool lists_every_job;
    bool keeps_order; /* `latest`, `earlier` and `later` are kept */
} RunningSet;

void running_set_init(RunningSet *set, const Model *model);
void running_set_clear(RunningSet *set);

static inline Running *running_set_slot(const RunningSet *set, uint32_t slot) {
    return &set->blocks.items[slot / BLOCK_SLOTS][slot % BLOCK_SLOTS];
}

/* Whether so many jobs run that their records do not stay in the cache. */
static inline bool running_set_is_large(const RunningSet *set) {
    return set->slot_count > BLOCK_SLOTS;
}

/* It may take the placement's memory, and leave other memory in its place. */
Running *running_set_add(RunningSet *set, const Demand *demand, Placement *placement, Time now);
void running_set_remove(RunningSet *set, Running *running);

/* Gives a job a copy of another placement, which may be empty. It must not hold its place meanwhile. */
void running_set_replace(RunningSet *set, Running *running, const Placement *placement);

/* Its record of interruptions, which is made if it has none. */
Interruption *running_interruption(Running *running);

static inline bool running_is_suspended(const Running *running) {
    return running->interruption && running->interruption->suspended;
}

/* All that a job has when it runs, even while it is suspended. */
static inline const Placement *running_full_placement(const Running *running) {
    return running_is_suspended(running) ? &running->interruption->full : &running->placement;
}

/* Whether it has only what it keeps: it is suspended, or a victim of which a preemptor cannot count on all.
 */
static inline bool running_is_remnant(const Running *running) {
    return running->demand.shape != running->class->shape;
}

/* Puts a job on its hosts' lists, or takes it off them. */
void running_set_list(RunningSet *set, const Running *running, bool listed);
