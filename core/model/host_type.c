#include "core/model/host_type.h"

#include "core/base/bitset.h"

#include <string.h>

static bool gpu_equal(const Gpu *a, const Gpu *b) {
    return strcmp(a->model, b->model) == 0 && a->mem_mib == b->mem_mib && a->mig == b->mig &&
           a->vendor == b->vendor && a->capability == b->capability && a->socket == b->socket;
}

bool host_type_equal(const HostType *a, const HostType *b) {
    if (a->sockets != b->sockets || a->cores_per_socket != b->cores_per_socket ||
        a->threads_per_core != b->threads_per_core || a->mem_mib != b->mem_mib ||
        a->gpu_count != b->gpu_count)
        return false;
    for (int32_t i = 0; i < a->gpu_count; i++)
        if (!gpu_equal(&a->gpus[i], &b->gpus[i]) || memcmp(a->links[i], b->links[i], a->gpu_count) != 0)
            return false;
    return true;
}

/* Those of the GPUs that links among them connect to the lowest. */
static uint32_t first_group(const HostType *type, uint32_t gpus) {
    uint32_t reached = gpus & -gpus;
    for (uint32_t frontier = reached; frontier;) {
        uint32_t next = 0;
        MASK_EACH (from, frontier)
            MASK_EACH (to, gpus & ~reached)
                if (type->links[from][to])
                    next |= UINT32_C(1) << to;
        reached |= next;
        frontier = next;
    }
    return reached;
}

bool host_type_connects(const HostType *type, uint32_t gpus) {
    return first_group(type, gpus) == gpus;
}

int32_t host_type_most_connected(const HostType *type, uint32_t gpus) {
    int32_t most = 0;
    while (gpus) {
        const uint32_t group = first_group(type, gpus);
        most = MAX(most, mask_count(group));
        gpus &= ~group;
    }
    return most;
}

bool host_type_links_alike(const HostType *type) {
    int seen[2] = {-1, -1}; /* between sockets, and within one */
    for (int32_t a = 0; a < type->gpu_count; a++)
        for (int32_t b = 0; b < a; b++) {
            int *links = &seen[type->gpus[a].socket == type->gpus[b].socket];
            if (*links >= 0 && *links != type->links[a][b])
                return false;
            *links = type->links[a][b];
        }
    return true;
}
