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
uint32_t ledger_rank(Ledger *ledger, uint32_t account, Time now);

/* Ranks drift, so the line is kept in order of a floor under each, which holds until a horizon unless one of
 * the account's jobs stops. Use decays at one rate for all, so accounts with nothing running keep their
 * order, and a floor is about what the rank will have decayed to by the horizon. */
uint32_t ledger_floor(const Ledger *ledger, uint32_t account, Time now, Time horizon);

/* How many times greater the part of a rank that decays is now than it will be at the horizon. */
double ledger_growth(const Ledger *ledger, Time now, Time horizon);

/* The least rank that an account with this floor can have now. It never falls as the floor rises. */
uint32_t ledger_least_rank(const Ledger *ledger, uint32_t floor, double growth);
