/* From a scenario's description of a host to a HostType: the catalogue, topology files and mappings. */
#pragma once

#include "core/base/warnings.h"
#include "core/model/host_type.h"
#include "core/text/tree.h"

/* What the catalogue knows of a type beside its hardware. */
typedef struct {
    bool cloud;
    double price; /* for each hour; NAN if there is none */
} Listing;

/* `node` is a catalogue name, the path of an hwloc XML or nvidia-smi file, or a mapping with or without a
 * `base`. Paths have been resolved. The keys of a mapping are checked here. */
bool host_type_load(const Node *node, HostType *type, Listing *listing, Warnings *warnings, GError **error);

/* Whether a `type` or `base` is meant as a file, not as a catalogue name. */
bool host_type_is_path(const char *text);
