/* LSF's fair-share formula. An account's rank is its use over its shares, so the least goes first. */
#pragma once

#include "core/sched/roster.h"

typedef struct Ledger Ledger;

/* NULL if no queue is ordered by fair share. */
Ledger *ledger_new(const Model *model);
void ledger_free(Ledger *ledger);

/* A job with an account starts (+1) or stops (-1). */
void ledger_record(Ledger *ledger, const Running *running, Time now, int32_t sign);

/* The bits of a float that is not negative, which compare as it does. */
uint32_t ledger_rank(const Ledger *ledger, uint32_t account, Time now);

/* Ranks drift, so the line is kept in order of a floor under each: the rank will not fall below it within
 * FLOOR_SPAN, unless one of the account's jobs stops. */
#define FLOOR_SPAN (5 * MINUTE)
uint32_t ledger_floor(const Ledger *ledger, uint32_t account, Time now);
