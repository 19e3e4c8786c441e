/* Queues that share hosts, directly or through other queues, form a partition. */
#pragma once

#include "core/model/model.h"

/* Gives the model the partition of each queue and host, numbered in the order of their first queues. */
void partitions_make(Model *model);
