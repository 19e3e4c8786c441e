/* Jobs as a trace gave them. A workload knows nothing of any cluster, so a study loads it only once. */
#pragma once

#include "core/base/names.h"
#include "core/base/units.h"
#include "core/base/vec.h"
#include "core/base/warnings.h"

#include <stdbool.h>

/* A plain amount that the trace did not give. */
#define NOT_GIVEN INT64_C(-1)

/* What a job asks for. Equal requests are stored once. Memory is apart, since every job may have its own. */
typedef struct {
    int64_t gpu_milli; /* thousandths of a GPU, below 1000 or a multiple of it; or NOT_GIVEN */
    int64_t cpu_milli; /* or NOT_GIVEN */
    uint32_t hosts;    /* 0 if not given */
    NameId gpu_model;  /* such as "A100|H100" */
    NameId vm;         /* "passthrough", or a vGPU profile */
    NameId bsub;       /* an LSF request, in place of the plain one */
} Request;

typedef enum {
    JOB_TIMED_OUT = 1, /* recorded as killed at its limit, so it is killed again */
    JOB_CENSORED = 2,  /* still running at export: its duration is the time that it had run */
} JobFlag;

/* The fields that most traces lack, or have few values of. Jobs that agree in them mostly share one record,
 * which halves a workload's memory. */
typedef struct {
    Time estimate; /* NEVER if not given */
    Time begin;    /* 0 if not given */
    NameId name, project, queue, app, ran_on;
    uint32_t mem_mib; /* of a plain request; 0 if not given */
    int32_t priority;
    int16_t gpu_util; /* thousandths, or NOT_GIVEN */
    uint8_t flags;    /* of JobFlag */
} JobDetails;

typedef struct {
    Time submit, duration;
    Time limit;  /* NEVER if not given */
    Time start;  /* as recorded; NEVER if not given */
    uint32_t id; /* an offset into Workload.ids */
    NameId user;
    uint32_t request; /* an index into Workload.requests */
    uint32_t details; /* an index into Workload.details */
} Job;

enum {
    RECENT_BITS = 11
};

/* How many rows or jobs met one fate. */
typedef struct {
    const char *reason;
    int64_t count;
} ReasonCount;

typedef struct {
    VEC(Job) jobs; /* in trace order, which need not be the order of submission */
    VEC(Request) requests;
    VEC(JobDetails) details;
    VEC(char) ids;      /* each with a NUL after it */
    Names *names;       /* for every NameId in jobs and requests */
    Names *request_ids; /* finds a request by its bytes */
    /* By a hash: the latest index, which is mostly the one wanted. */
    uint32_t recent_requests[1 << RECENT_BITS], recent_details[1 << RECENT_BITS];
    VEC(ReasonCount) skipped; /* rows that are no job; the reasons are in `names` */
    const char *format;       /* "csv", "swf", "generated", ...; a literal */
    bool generated;
    bool dated;        /* the trace had dates */
    Time origin;       /* if so, that of time 0, in milliseconds since 1970 */
    int64_t max_procs; /* an SWF header's; 0 if there is none */
    Warnings warnings;
} Workload;

Workload *workload_new(void);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* A copy that shares nothing with the original. */
Workload *workload_copy(const Workload *workload);

/* Stores a job's id, and gives what Job.id holds. */
uint32_t workload_add_id(Workload *workload, const char *id, size_t length);

/* The index of a request, which is added if it is new. */
uint32_t workload_request(Workload *workload, const Request *request);

/* Stores a job's details, and gives what Job.details holds. */
uint32_t workload_add_details(Workload *workload, const JobDetails *details);

/* Counts a row that is no job. */
void workload_skip(Workload *workload, const char *reason);
int64_t workload_skipped(const Workload *workload);

/* A hex digest of the jobs, the same however their file was spelled or compressed. Free it with g_free. */
char *workload_digest(const Workload *workload);

static inline const JobDetails *workload_details(const Workload *workload, const Job *job) {
    return &workload->details.items[job->details];
}

static inline const char *workload_job_id(const Workload *workload, const Job *job) {
    return workload->ids.items + job->id;
}
