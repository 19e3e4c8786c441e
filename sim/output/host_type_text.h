/* What `topology` prints of a host type. */
#pragma once

#include "sim/output/print.h"
#include "topologies/topologies.h"

json_t *host_type_json(const HostType *type, const Listing *listing);

/* A tree of its sockets and GPUs, and the links between them. */
void print_host_type(const HostType *type, const Listing *listing);

/* A row for each type. */
Table *catalogue_table_new(void);
void catalogue_table_add(Table *table, const HostType *type, const Listing *listing);
