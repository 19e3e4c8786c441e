/* Following a record. Jobs start and end when a log says, and the scheduler is only asked what it would do.
 * Nothing is killed, preempted or slowed, no host fails at random, and one that is due to go down first waits
 * for its jobs. */
#pragma once

#include "sim/engine/engine.h"

typedef enum {
    FORCED_AS_RECORDED, /* on the hosts that the record names, or on any if it names none */
    FORCED_ELSEWHERE,   /* those had no room for it */
    FORCED_NOWHERE,     /* no host had. It runs holding nothing, and observers are not told of it */
} Forced;

/* Only `judged` is required of the callbacks. */
typedef struct {
    void *context;
    /* By JobId. No start is before the job's submission. A job that is rejected does not run. */
    const Time *starts, *ends;
    const JobId *by_start; /* every job, and equals in order of submission */
    /* Warms the cache for a job that is about to arrive. */
    void (*prefetch)(void *context, JobId job);
    /* Adds a job's recorded hosts to an empty bitset. False if the record names none. */
    bool (*hosts_of)(void *context, JobId job, uint64_t *hosts);
    /* At an instant with pending jobs and no recorded start: whether to ask the scheduler all the same. */
    bool (*asks)(void *context, Engine *engine);
    /* After an instant's ends and arrivals: the jobs that the scheduler would start, in its order, and those
     * that are due to by the record. It may call engine_why. The jobs in both lists start first. If that can
     * make way for the rest, as a job of no duration or a dependency can, it is called again. */
    void (*judged)(void *context, Engine *engine, const IdList *would_start, const IdList *due);
    /* A job has started. */
    void (*forced)(void *context, Engine *engine, JobId job, Forced how);
} Record;

/* Before engine_run. The arrays must last until that returns. */
void engine_follow(Engine *engine, const Record *record);
