/* select[] and order[], as the placer evaluates them on a host's simulated load. */
#pragma once

#include "core/model/placement.h"

typedef struct Select Select;
typedef struct HostOrder HostOrder;

bool select_holds(const Select *select, const HostLoad *load);

/* Whether starting a job can never turn it from false to true, as with `mem>8000` but not `ngpus_excl_p>0`.
 */
bool select_is_monotone(const Select *select);

enum {
    MAX_ORDER_KEYS = 4
};

/* A host's keys, the leftmost deciding and less being better. Those that the order does not have are 0. */
void host_order_keys(const HostOrder *order, const HostLoad *load, double keys[MAX_ORDER_KEYS]);
