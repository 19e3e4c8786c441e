#include "core/alloc/ranking.h"

#include "core/alloc/host_rank.h"

/* For one cluster state. Past it, further shapes are ranked anew each time. */
#define MOST_BYTES (INT64_C(48) << 20)

/* All of a search, beside its chunk, that a rank depends on. It has no padding. */
typedef struct {
    int32_t least, most;
    uint32_t gpu_key, first;
} Question;

/* The hosts are in blocks, one for each word of a bitset. */
struct Ranking {
    const Chunk *chunk;
    Question question;
    Ranking *next; /* of the same shape */
    uint64_t seen; /* the changes that it has taken in */
    uint32_t width;
    uint8_t columns[RANK_KEYS]; /* the keys that can differ between hosts */
    double *keys;               /* by host, then column */
    uint64_t *members;          /* a bitset of the hosts that are up and have room */
    HostId *best;               /* by block: its first member; or NO_ID */
    uint64_t *stale;            /* a bitset of the blocks whose `best` has yet to be found again */
};

typedef struct {
    uint64_t seen;
    uint64_t *fails; /* a bitset */
} Selection;

static void *memory_take(HostChanges *changes, size_t count, size_t size) {
    changes->bytes += (int64_t)(count * size);
    return arena_alloc(changes->arena, count, size);
}

/* ---- Rankings ---- */

static inline bool is_before(const Ranking *ranking, const Placer *placer, HostId a, HostId b) {
    const double *ours = &ranking->keys[(size_t)a * ranking->width];
    const double *theirs = &ranking->keys[(size_t)b * ranking->width];
    for (uint32_t i = 0; i < ranking->width; i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i];
    return host_tie_rank(placer, a) < host_tie_rank(placer, b);
}

static Ranking *ranking_new(const Search *search, Question question) {
    const Chunk *chunk = search->ask.chunk;
    HostChanges *changes = search->state->changes;
    const uint32_t host_count = search->ask.scenario->cluster.host_count, words = bitset_words(host_count);
    Ranking *ranking = memory_take(changes, 1, sizeof *ranking);
    *ranking = (Ranking){.chunk = chunk, .question = question};
    for (int key = 0; key < RANK_TIE; key++)
        if (key == RANK_JOINS        ? use_is_time_sliced(chunk->gpu.use)
            : key == RANK_PREFERENCE ? chunk->preference != NULL
            : key == RANK_TIER       ? search->placer->tiers.count > 1
                               : key == RANK_POLICY || key - RANK_ORDER < host_order_count(chunk->order))
            ranking->columns[ranking->width++] = (uint8_t)key;
    ranking->keys = memory_take(changes, (size_t)host_count * ranking->width, sizeof(double));
    ranking->members = memory_take(changes, words, sizeof(uint64_t));
    ranking->stale = memory_take(changes, bitset_words(words), sizeof(uint64_t));
    ranking->best = memset(memory_take(changes, words, sizeof(HostId)), UINT8_MAX, words * sizeof(HostId));
    return ranking;
}

static void host_rank_again(Ranking *ranking, Search *general, HostId host) {
    const uint32_t block = host / WORD_BITS;
    HostRank rank;
    if (ranking->best[block] == host)
        bitset_add(ranking->stale, block);
    bitset_remove(ranking->members, host);
    if (!bitset_has(ranking->chunk->hosts->bits, host) || !cluster_state_is_up(general->state, host) ||
        !host_rank_with_room(general, host, ranking->question.least, ranking->question.most, &rank))
        return;
    bitset_add(ranking->members, host);
    for (uint32_t i = 0; i < ranking->width; i++)
        ranking->keys[(size_t)host * ranking->width + i] = rank.keys[ranking->columns[i]];
    if (ranking->best[block] == NO_ID || is_before(ranking, general->placer, host, ranking->best[block]))
        ranking->best[block] = host;
}

static void ranking_refresh(Ranking *ranking, const Search *search) {
    const HostChanges *changes = search->state->changes;
    Demand demand = *search->ask.demand;
    demand.mem = 0;
    demand.counting = COUNTING_HELD;
    Search general = *search;
    general.ask.demand = &demand;
    general.ask.gpu_mem = 0;
    HOST_CHANGES_EACH (host, changes, ranking->seen)
        host_rank_again(ranking, &general, host);
    ranking->seen = changes->count;
    const uint32_t words = search->state->up.words;
    BITSET_EACH (block, ranking->stale, words) {
        HostId best = NO_ID;
        for (uint64_t bits = ranking->members[block]; bits; bits &= bits - 1) {
            const HostId host = block * WORD_BITS + (uint32_t)__builtin_ctzll(bits);
            best = best == NO_ID || is_before(ranking, search->placer, host, best) ? host : best;
        }
        ranking->best[block] = best;
        bitset_remove(ranking->stale, block);
    }
}

static bool can_remember(const Search *search, int32_t least, int32_t most) {
    const Scorer *scorer = search->placer->scorer;
    const Chunk *chunk = search->ask.chunk;
    if (!search->state->changes || search->applied || search->within || scorer->score_together ||
        (scorer->score && !(scorer->ignores_job && scorer->ignores_so_far)) ||
        search->ask.demand->counting > COUNTING_HELD || (chunk->order && !host_order_is_local(chunk->order)))
        return false;
    /* Where the number of tasks is open, a job's memory decides with how many a host is ranked. */
    for (uint32_t i = 0; least < most && i < chunk->claim_count; i++)
        if (chunk->claims[i].amount == OWN_MEM)
            return false;
    return true;
}

Ranking *ranking_find(Search *search, int32_t least, int32_t most) {
    if (!can_remember(search, least, most))
        return NULL;
    HostChanges *changes = search->state->changes;
    const Ask *ask = &search->ask;
    const Question question = {least, most, gpu_key(&ask->chunk->gpu, ask->demand), ask->first};
    Ranking **link = &changes->rankings[ask->demand->shape->id];
    while (*link &&
           ((*link)->chunk != ask->chunk || memcmp(&(*link)->question, &question, sizeof question) != 0))
        link = &(*link)->next;
    if (!*link && changes->bytes < MOST_BYTES)
        *link = ranking_new(search, question);
    if (*link && (*link)->seen != changes->count)
        ranking_refresh(*link, search);
    return *link;
}

static bool has_room(const Ranking *ranking, Search *search, HostId host) {
    return host_room(search_host(search, host), &search->ask, ranking->question.least,
                     ranking->question.most) > 0;
}

HostId ranking_next(const Ranking *ranking, Search *search, const HostSieve *sieve, HostId after) {
    const Placer *placer = search->placer;
    const uint32_t first = sieve->set->first / WORD_BITS, end = bitset_words(sieve->set->end);
    uint32_t leading = first;
    for (uint32_t block = first + 1; block < end; block++)
        if (ranking->best[block] != NO_ID &&
            (ranking->best[leading] == NO_ID ||
             is_before(ranking, placer, ranking->best[block], ranking->best[leading])))
            leading = block;
    /* The block with the best host of all comes first, and then nearly always rules out the others. */
    HostId best = NO_ID;
    for (uint32_t turn = first; turn < end; turn++) {
        const uint32_t block = turn == first ? leading : turn == leading ? first : turn;
        const HostId head = ranking->best[block];
        if (head == NO_ID || (best != NO_ID && !is_before(ranking, placer, head, best)))
            continue;
        uint64_t bits = host_sieve_word(sieve, block, ranking->members[block]);
        if (after == NO_ID && bits >> head % WORD_BITS & 1 && has_room(ranking, search, head)) {
            if (block == leading)
                return head;
            best = head;
            continue;
        }
        for (; bits; bits &= bits - 1) {
            const HostId host = block * WORD_BITS + (uint32_t)__builtin_ctzll(bits);
            if ((best == NO_ID || is_before(ranking, placer, host, best)) &&
                (after == NO_ID || is_before(ranking, placer, after, host)) &&
                has_room(ranking, search, host))
                best = host;
        }
    }
    return best;
}

bool ranking_get(const Ranking *ranking, Search *search, HostId host, HostRank *rank) {
    *rank = (HostRank){{[RANK_TIE] = host_tie_rank(search->placer, host)}, host};
    for (uint32_t i = 0; i < ranking->width; i++)
        rank->keys[ranking->columns[i]] = ranking->keys[(size_t)host * ranking->width + i];
    return bitset_has(ranking->members, host) && has_room(ranking, search, host);
}

/* ---- select[] ---- */

const uint64_t *unselected_hosts(const Search *search) {
    const ClusterState *state = search->state;
    HostChanges *changes = state->changes;
    const Select *select = search->ask.chunk->select;
    if (!changes || search->ask.demand->counting != COUNTING_ALL || !select_is_local(select))
        return NULL;
    Selection *selection = g_hash_table_lookup(changes->selections, select);
    if (!selection && changes->bytes >= MOST_BYTES)
        return NULL;
    if (!selection) {
        selection = memory_take(changes, 1, sizeof *selection);
        selection->fails = memory_take(changes, state->up.words, sizeof(uint64_t));
        g_hash_table_insert(changes->selections, (void *)select, selection);
    }
    HOST_CHANGES_EACH (host, changes, selection->seen) {
        const HostLoad load =
            host_load(cluster_state_host(state, host), &search->ask.scenario->cluster, state->shared_free);
        (select_holds(select, &load) ? bitset_remove : bitset_add)(selection->fails, host);
    }
    selection->seen = changes->count;
    return selection->fails;
}
