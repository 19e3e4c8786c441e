#include "core/alloc/host_index.h"

void host_index_init(HostIndex *index, uint32_t size, uint32_t host_count) {
    *index = (HostIndex){g_new0(HostMap *, size), bitset_new(size), size, bitset_words(host_count), {0}};
}

void host_index_clear(HostIndex *index) {
    BITSET_EACH (number, index->filled, index->size)
        g_free(index->maps[number]);
    VEC_EACH (map, &index->spare)
        g_free(*map);
    g_free(index->spare.items);
    g_free(index->maps);
    g_free(index->filled);
}

void host_index_add(HostIndex *index, uint32_t number, HostId host) {
    HostMap *map = index->maps[number];
    if (!map) {
        const size_t size = sizeof *map + (index->words + bitset_words(index->words)) * sizeof *map->bits;
        map = index->maps[number] =
            index->spare.count ? index->spare.items[--index->spare.count] : g_malloc0(size);
        bitset_add(index->filled, number);
    }
    map->count += !bitset_has(map->bits, host);
    bitset_add(map->bits, host);
    bitset_add(map->bits + index->words, host / WORD_BITS);
}

void host_index_remove(HostIndex *index, uint32_t number, HostId host) {
    HostMap *map = index->maps[number];
    if (!map || !bitset_has(map->bits, host))
        return;
    bitset_remove(map->bits, host);
    if (!map->bits[host / WORD_BITS])
        bitset_remove(map->bits + index->words, host / WORD_BITS);
    if (--map->count == 0) {
        *vec_add(&index->spare) = map;
        index->maps[number] = NULL;
        bitset_remove(index->filled, number);
    }
}

uint32_t host_index_below(const HostIndex *index, uint32_t end) {
    for (; end > 0; end = (end - 1) / WORD_BITS * WORD_BITS) {
        const uint64_t rest = index->filled[(end - 1) / WORD_BITS] << (WORD_BITS - 1 - (end - 1) % WORD_BITS);
        if (rest)
            return end - 1 - (uint32_t)__builtin_clzll(rest);
    }
    return index->size;
}

bool host_index_has(const HostIndex *index, uint32_t least, uint32_t hosts) {
    uint32_t found = 0;
    for (uint32_t number = host_index_above(index, least); number < index->size;
         number = host_index_above(index, number + 1))
        if ((found += index->maps[number]->count) >= hosts)
            return true;
    return false;
}

uint64_t host_index_next(const HostIndex *index, uint32_t number, const HostSieve *sieve, uint32_t *word) {
    const HostMap *map = index->maps[number];
    const uint32_t from = MAX(*word, sieve->set->first / WORD_BITS),
                   end = map ? bitset_words(sieve->set->end) : 0;
    for (uint32_t group = from / WORD_BITS; group * WORD_BITS < end; group++) {
        uint64_t words = map->bits[index->words + group];
        if (group == from / WORD_BITS)
            words &= UINT64_MAX << from % WORD_BITS;
        for (; words; words &= words - 1) {
            const uint32_t at = group * WORD_BITS + (uint32_t)__builtin_ctzll(words);
            const uint64_t bits =
                map->bits[at] & sieve->set->bits[at] & ~(sieve->skip[0][at] | sieve->skip[1][at]);
            if (bits) {
                *word = at;
                return bits;
            }
        }
    }
    return 0;
}
