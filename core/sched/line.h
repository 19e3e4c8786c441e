/* The pending jobs, filed so that a pass need not look at each.
 *
 * A lane is the jobs of one shape, queue and MPS key. They ask the placer the same question but for their
 * memory and estimate, so one failure speaks for many. A bucket is the jobs of a lane with one account and
 * the same limits: their order never changes, and a limit that holds one holds all. A bucket is a tree of
 * jobs, and a lane a tree of buckets. */
#pragma once

#include "core/sched/fairshare.h"
#include "core/sched/turn_tree.h"

/* A job of a lane, with this much memory, found no room when its partition had freed so many hosts. */
typedef struct {
    Amount mem; /* UNLIMITED if nothing is known */
    uint64_t stamp;
} Lack;

typedef struct {
    /* What a pass reads of every lane comes first. */
    Turn front;                  /* no job of an open bucket has an earlier turn; NO_TURN if there is none */
    Corner least;                /* the least memory and the least estimate in its open buckets */
    Amount least_cpu, idle_gpus; /* that a job needs to be free */
    Tree open, held;             /* its buckets: those that a pass tries, and the others */
    bool preempts, mixed_mem;
    bool active; /* it is in Line.active */
    /* The pass keeps the rest. */
    Skip skip;
    Lack full;        /* on any host */
    Lack barred;      /* on those that a promise did not bar, */
    uint64_t barring; /* when this was the promise's */
    const Traits *traits;
    const JobClass *class; /* one of its classes */
    uint32_t partition;
    uint32_t first_mem;
} Lane;

/* Whether the lane's jobs need no more GPUs and slots than these. */
static inline bool lane_is_within(const Lane *lane, Free free) {
    return lane->least_cpu <= free.cpu && lane->idle_gpus <= free.gpus;
}

/* The order of size: by GPUs, and then by slots. */
static inline bool lane_is_above(const Lane *lane, Free size) {
    return lane->idle_gpus != size.gpus ? lane->idle_gpus > size.gpus : lane->least_cpu > size.cpu;
}

typedef struct {
    Lane *lane;
    const JobClass *class; /* one of its classes */
    Tree jobs;
    bool held;      /* by a limit, or for good if it is where jobs wait for their dependencies */
    bool loose;     /* it is in Line.loose */
    Turn filed;     /* its turn in its lane's tree, if it has jobs */
    uint64_t visit; /* the walk that last came to it */
} Bucket;

typedef VEC(Lane *) Lanes;

typedef struct {
    const Model *model;
    Ledger *ledger;    /* NULL if fair share orders nothing */
    Time now, horizon; /* of the floors under the ranks */
    double growth;     /* ledger_growth, now */
    Forest forest;
    Lane *lanes;
    Bucket *buckets;         /* in pairs: the second is where jobs wait for their dependencies */
    uint32_t *class_bucket;  /* by class: the first of its pair */
    Turn *class_turn;        /* by class: what its jobs' turns have in common */
    bool by_estimate;        /* the order is sjf */
    Lanes *active;           /* by partition: the lanes that have jobs, the smallest first */
    Lane **fronts;           /* by partition: what line_front last gave, while that stands */
    bool has_held;           /* some bucket has been held */
    IdList *account_buckets; /* by account: those that have jobs */
    IdList loose;            /* buckets that were looked at too soon, being filed well below their rank */
    uint64_t visits;
} Line;

void line_init(Line *line, const Model *model, const Placer *placer, Ledger *ledger);
void line_clear(Line *line);

/* Tells it the time, before anything else is done at an instant. */
void line_advance(Line *line, Time now);

/* A job's turn, but for any fair-share rank. */
Turn line_turn(const Line *line, JobId job);

/* No job has an earlier true turn, in a bucket that is filed at this one or later. */
Turn line_least_turn(const Line *line, Turn filed);

/* Readies a job's lane for it to be tried without being in the line. */
void line_expect(Line *line, JobId job);

/* `dependent` says that the job waits for a dependency. */
void line_add(Line *line, JobId job, bool dependent);
/* Returns the job that is then first in its bucket, or NO_ID. */
JobId line_remove(Line *line, JobId job, bool dependent);

/* Takes a bucket out of the passes, or puts it back. */
void line_hold(Line *line, Bucket *bucket, bool held);

/* After one of the account's jobs has stopped, which lowers its rank. */
void line_rerank(Line *line, uint32_t account);

/* A bucket's floor has been reached. If its rank has risen since it was filed, it is filed anew at the next
 * instant. */
void line_review(Line *line, Bucket *bucket);

/* The lane whose open buckets have a partition's earliest turn; NULL if there is none. Not for fair share. */
Lane *line_front(const Line *line, uint32_t partition);

/* The first of a partition's GPU jobs, held or not; NO_ID if there is none. */
JobId line_first_gpu_job(Line *line, uint32_t partition);

static inline Bucket *line_bucket(const Line *line, JobId job) {
    return &line->buckets[line->class_bucket[line->model->jobs[job].class_id]];
}

/* From the top, a turn has the queue's tier, the job's priority, what `order` looks at, and the job. In a
 * bucket's tree a fair-share rank is left 0. */
enum {
    TURN_ORDER = 32,
    TURN_PRIORITY = 80,
    TURN_TIER = 112
};

/* What to add to the turns in a bucket's tree for the true ones. */
static inline Turn line_rank(const Line *line, const Bucket *bucket) {
    const uint32_t account = bucket->class->account;
    return line->ledger && account != NO_ID
               ? (Turn)ledger_rank(line->ledger, account, line->now) << TURN_ORDER
               : 0;
}
