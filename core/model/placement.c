#include "core/model/placement.h"

Amount part_claim(const Part *part, const Claim *claim) {
    if (claim->resource == RESOURCE_CPU)
        return part->cpu;
    if (claim->resource == RESOURCE_MEM)
        return part->mem;
    if (claim->rule == CLAIM_PER_TASK)
        return claim->amount * part->tasks;
    return claim->rule == CLAIM_PER_JOB && !part->first ? 0 : claim->amount;
}
