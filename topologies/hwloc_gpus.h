/* The GPUs of a loaded hwloc topology, and the links between them. */
#pragma once

#include "topologies/draft.h"

#include <hwloc.h>

/* The draft's sockets must have been counted. */
bool hwloc_gpus_read(hwloc_topology_t topology, HostDraft *draft, GError **error);
