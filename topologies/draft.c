#include "topologies/draft.h"

#include <math.h>

void draft_start(HostDraft *draft, Where where) {
    *draft = (HostDraft){.type = {.name = "custom",
                                  .sockets = 1,
                                  .cores_per_socket = 8,
                                  .threads_per_core = 1,
                                  .mem_mib = UNLIMITED},
                         .listing = {.price = NAN},
                         .where = where};
}

void draft_note_gap(HostDraft *draft, Fact fact, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(draft->gaps[fact], GAP_BYTES, format, arguments);
    va_end(arguments);
}

void draft_spread_cores(HostDraft *draft) {
    draft->type.cores_per_socket = (draft->host_cores + draft->type.sockets - 1) / draft->type.sockets;
}

void draft_spread_gpus(HostDraft *draft) {
    HostType *type = &draft->type;
    for (int32_t i = 0; i < type->gpu_count; i++)
        type->gpus[i].socket = i * type->sockets / type->gpu_count;
}
