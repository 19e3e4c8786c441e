/* Which hosts are reserved when, as a bitset for each stretch of time: Slurm's node space map. */
#pragma once

#include "core/base/bitset.h"
#include "core/base/units.h"
#include "core/base/vec.h"

typedef struct {
    uint32_t words;   /* in a bitset of hosts */
    VEC(Time) starts; /* of the stretches, the first from now and the last for ever */
    VEC(uint64_t) reserved;
    /* The span that was last asked about, so that it can slide: the stretches from `first` to before `end`.
     * Each that is before `middle` has the union of those from it to there, and `rest` has that of the
     * others. */
    uint32_t first, middle, end;
    VEC(uint64_t) unions;
    uint64_t *rest;
} NodeSpace;

void node_space_init(NodeSpace *space, uint32_t host_count);
void node_space_clear(NodeSpace *space);

/* Forgets every reservation. */
void node_space_reset(NodeSpace *space, Time now);

/* Reserves a bitset of hosts from one time until before another, which may be NEVER. */
void node_space_reserve(NodeSpace *space, const uint64_t *hosts, Time from, Time until);

/* The stretch that an instant is in. */
uint32_t node_space_stretch(const NodeSpace *space, Time at);

/* Sets `hosts` to those that are reserved at any time from the beginning of a stretch to an instant, both
 * included. It is quickest when neither is earlier than the last time. */
void node_space_reserved(NodeSpace *space, uint32_t stretch, Time to, uint64_t *hosts);

/* Whether any of a bitset of hosts is reserved at some time from one instant to another, both included. */
bool node_space_meets(const NodeSpace *space, const uint64_t *hosts, Time from, Time to);

/* The first stretch after one that begins as one of some hosts ceases to be reserved; past the last if there
 * is none. */
uint32_t node_space_next_release(const NodeSpace *space, uint32_t stretch, const uint64_t *hosts);

/* The last such stretch up to one; or the first of all. */
uint32_t node_space_last_release(const NodeSpace *space, uint32_t stretch, const uint64_t *hosts);

/* When a stretch begins; NEVER for the one past the last. */
static inline Time node_space_start(const NodeSpace *space, uint32_t stretch) {
    return stretch < space->starts.count ? space->starts.items[stretch] : NEVER;
}
