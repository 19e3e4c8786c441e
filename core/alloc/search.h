/* One attempt to place one job: what the files of the placer share, and nobody else needs. */
#pragma once

#include "core/alloc/place.h"
#include "core/alloc/scorer.h"
#include "core/alloc/tiers.h"
#include "core/lsf/select.h"

/* Less comes first, the first deciding. */
enum {
    RANK_JOINS,
    RANK_PREFERENCE,
    RANK_TIER,
    RANK_ORDER,
    RANK_POLICY = RANK_ORDER + MAX_ORDER_KEYS,
    RANK_TIE,
    RANK_KEYS
};

typedef struct {
    double keys[RANK_KEYS];
    HostId host;
} HostRank;

/* A domain that a job may take. Its room and quota are in tiles or blocks, or else in tasks. */
typedef struct {
    uint32_t domain;
    int32_t room, quota;
    Amount key; /* the least comes first */
} DomainRoom;

typedef VEC(DomainRoom) DomainRooms;

typedef struct {
    uint64_t *taken; /* a bitset of the hosts that the chunk may not take again; empty between searches */
    VEC(HostRank) ranked;
    VEC(ScoredHost) candidates;
    DomainRooms domains;
    IdList rooms;
    Placement trial, witness;
} Scratch;

enum {
    MAX_SEARCH_DEPTH = 4
};

struct Placer {
    const Model *model;
    const uint32_t *ranks;
    bool skips; /* it may take shortcuts, and remember answers */
    GpuSets *gpu_sets;
    const Scorer *scorer;
    void *scorer_state;
    Tiers tiers;
    Arena *arena;
    ClusterState *idle;
    Traits *traits; /* by shape */
    Scratch scratch[MAX_SEARCH_DEPTH];
    uint32_t depth;
};

typedef struct {
    Placer *placer;
    ClusterState *state;
    const Filter *filter; /* never NULL */
    Scratch *scratch;
    const Traits *traits;
    bool ordered; /* hosts come in placement order and GPUs are chosen; otherwise any answer will do */
    bool ignores_domains;
    Tenure tenure;          /* it takes no host of a later one */
    const HostSpan *within; /* nor any outside these; or NULL */
    Ask ask;
    Placement *allocs;
    uint32_t applied; /* how many allocations are in the state, for a compound's later terms to see */
    Amount mem_over;  /* how many more hosts take an extra MiB of memory that is divided by GPUs */
} Search;

/* Whether placement order can be read off a free-capacity index. */
static inline bool placer_goes_by_idle(const Placer *placer) {
    return scorer_goes_by_idle(placer->scorer) && !placer->ranks &&
           (placer->tiers.count < 2 || placer->tiers.others);
}

/* place.c */

Ask placer_ask(const Placer *placer, const ClusterState *state, const Demand *demand, const Chunk *chunk);

/* Searches nest, and each must be ended. `filter` may be NULL. */
void search_begin(Search *search, Placer *placer, ClusterState *state, const Demand *demand,
                  const Filter *filter);

static inline void search_end(const Search *search) {
    search->placer->depth--;
}

/* alternative.c: all the chunks of one alternative. */

/* What each of a chunk's hosts takes of memory that is divided by GPUs, rounded down. */
Amount alternative_mem_each(const Demand *demand, const Alternative *alternative, const Chunk *chunk);

bool alternative_has_hope(const Search *search, const Alternative *alternative);

/* Places it, domains and all. The state and the filter are left as they were found. */
bool alternative_place(Search *search, const Alternative *alternative, Placement *allocs);

/* The same within search->within, with no regard to domains. */
bool alternative_place_within(Search *search, const Alternative *alternative, Placement *allocs);

/* The steps of that. The last takes back all that was taken, but leaves it in `allocs`. */
void alternative_begin(Search *search, const Alternative *alternative, Placement *allocs);
void alternative_begin_chunk(Search *search, const Alternative *alternative, const Chunk *chunk);
void alternative_end(Search *search);

/* domain_search.c: the level above hosts. */

bool domains_place(Search *search, const Alternative *alternative, Placement *allocs);

/* How many domains a job must take on the idle cluster; NO_ID if the rules for domains cannot place it. The
 * second uses what is known of its shape. */
uint32_t domains_find_fewest(Placer *placer, const Demand *demand, const Alternative *alternative);
uint32_t domains_fewest(Placer *placer, const Demand *demand, const Alternative *alternative);

/* domain_needs.c. Works out what the domain search needs to know of each shape, and amends the shapes'
 * traits. */
void domains_prepare(Placer *placer);

/* span.c: one chunk's tasks. */

/* The host's state, with the ask made ready for it. */
const HostState *search_host(Search *search, HostId host);

/* Chooses the GPUs and cores of a measured allocation, and returns the policy's score for it, or 0. */
int64_t search_choose(Search *search, const HostState *host, Allocation *alloc);

/* How many tasks, up to `most`, the resources that the cluster shares would allow the next host. */
int32_t search_stock_room(const Search *search, int32_t most);

/* The most tasks that the host has room for, and that the filter would let the job take there; or 0. */
int32_t search_try_host(Search *search, const HostState *host, int32_t least, int32_t most);

/* Places the tasks of search->ask.chunk by its span, adding to search->allocs. */
bool search_place_chunk(Search *search);

/* Places as many as it can of so many more of them, and returns how many. */
int32_t search_place_some(Search *search, int32_t wanted);

/* Takes back allocations until `count` are left. */
void search_undo(Search *search, uint32_t count);
