/* How much a workload's jobs ask for, as far as can be told without a scenario: a queue or an application may
 * add GPUs to an LSF request, and a count for each host is taken with as few hosts as the request allows. */
#pragma once

#include "core/model/workload.h"

typedef struct {
    int64_t gpu_milli, slot_milli;
    Time limit; /* of -W, or NEVER */
} RequestSize;

/* One for each of the workload's requests. Free it with g_free. */
RequestSize *request_sizes(const Workload *workload);

/* What a job holds times how long it holds it, in thousandths times milliseconds. */
static inline Integral job_work(const Job *job, const RequestSize *sizes, bool gpus) {
    const RequestSize *size = &sizes[job->request];
    const Time limit = size->limit != NEVER ? size->limit : job->limit;
    return (Integral)(gpus ? size->gpu_milli : size->slot_milli) * MIN(job->duration, limit);
}

/* The sum of job_work. */
Integral workload_work(const Workload *workload, const RequestSize *sizes, bool gpus);
