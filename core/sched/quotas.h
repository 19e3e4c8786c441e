/* What running jobs count against each limit. */
#pragma once

#include "core/alloc/place.h"

typedef struct Quotas Quotas;

Quotas *quotas_new(const Model *model);
void quotas_free(Quotas *quotas);

/* A job starts (+1) or stops (-1). */
void quotas_record(Quotas *quotas, const JobClass *class, const Placement *placement, int32_t sign);

/* The first quota that the least the job needs would pass, wherever it went; or NO_ID. With `demand->mem` 0,
 * that holds for every job of the class. `more`, which may be NULL, is counted too. */
uint32_t quotas_blocker(const Quotas *quotas, const Quotas *more, const JobClass *class,
                        const Demand *demand);

/* The first quota that a job would pass by adding a part to those that it has; or NO_ID. */
uint32_t quotas_refuser(const Quotas *quotas, const JobClass *class, const Placement *so_far,
                        const Part *part);

/* Whether what a quota allows depends on the hosts. */
static inline bool quota_is_local(const Quota *quota) {
    return quota->hosts || quota->per_host;
}
