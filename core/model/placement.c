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

Amount part_holds(const Part *part, uint32_t resource) {
    for (uint32_t i = 0; i < part->chunk->claim_count; i++)
        if (part->chunk->claims[i].resource == resource)
            return part_claim(part, &part->chunk->claims[i]);
    return 0;
}

void placement_copy(Placement *to, const Placement *from) {
    vec_reserve(to, from->count);
    for (to->count = 0; to->count < from->count; to->count++)
        to->items[to->count] = from->items[to->count];
}
