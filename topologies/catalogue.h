/* The host types that are known by name, from catalogue.yaml. */
#pragma once

#include "topologies/topologies.h"

typedef struct {
    const char *name;
    const Node *mapping;
    Listing listing;
} CatalogueEntry;

/* In any letter case, and also as Azure spells its sizes: Standard_ND96isr_H100_v5. NULL if there is none. */
const CatalogueEntry *catalogue_find(const char *name);
