/* A host type while it is being described, and the readers of topology files that start one. */
#pragma once

#include "topologies/topologies.h"

/* What a mapping can say, in the order in which its keys are applied. */
typedef enum {
    FACT_SOCKETS,
    FACT_CORES,
    FACT_THREADS,
    FACT_MEM,
    FACT_GPUS,
    FACT_GPU_MODEL,
    FACT_GPU_MEM,
    FACT_GPU_SOCKETS,
    FACT_LINKS,
    FACT_COUNT,
} Fact;

enum {
    GAP_BYTES = 160,
};

typedef struct {
    HostType type;
    Listing listing;
    int32_t host_cores;               /* in all, if they are known but the sockets are a guess; else 0 */
    Where where;                      /* of the description that left the gaps */
    char gaps[FACT_COUNT][GAP_BYTES]; /* what it did not say, and what stands in; empty if it did */
} HostDraft;

/* The defaults of a mapping. */
void draft_start(HostDraft *draft, Where where);

void draft_note_gap(HostDraft *draft, Fact fact, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Divides `host_cores` over the sockets, rounding up. */
void draft_spread_cores(HostDraft *draft);

/* Divides the GPUs evenly over the sockets. */
void draft_spread_gpus(HostDraft *draft);

/* Fills a draft from a file of either kind below. */
bool topology_file_read(const char *path, HostDraft *draft, GError **error);

/* These fill a started draft from a file's text. Only one thread at a time may read XML. */
bool hwloc_xml_read(const char *text, HostDraft *draft, GError **error);
bool nvidia_smi_read(const char *text, HostDraft *draft, GError **error);
