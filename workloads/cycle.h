/* Arrivals that are busier at some hours and on some days. Time 0 is a Monday's midnight. */
#pragma once

#include "core/text/tree.h"

enum {
    WEEK_HOURS = 7 * 24
};

typedef struct {
    double before[WEEK_HOURS + 1]; /* how much of a week's steady time has passed as each hour starts */
} Cycle;

/* Each is a list of weights, a single number for the usual shape, or NULL. */
bool cycle_read(Cycle *cycle, const Node *daily, const Node *weekly, GError **error);

/* When an arrival comes that would have come at `steady` without the cycle. Each week keeps its arrivals. */
double cycle_time(const Cycle *cycle, double steady);

/* The inverse of that. */
double cycle_steady_time(const Cycle *cycle, double time);
