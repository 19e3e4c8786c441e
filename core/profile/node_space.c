#include "core/profile/node_space.h"

#include <string.h>

void node_space_init(NodeSpace *space, uint32_t host_count) {
    *space = (NodeSpace){.words = bitset_words(host_count), .rest = bitset_new(host_count)};
}

void node_space_clear(NodeSpace *space) {
    g_free(space->starts.items);
    g_free(space->reserved.items);
    g_free(space->unions.items);
    g_free(space->rest);
}

static uint64_t *stretch_hosts(const NodeSpace *space, uint32_t stretch) {
    return space->reserved.items + (size_t)stretch * space->words;
}

void node_space_reset(NodeSpace *space, Time now) {
    space->starts.count = space->middle = 0;
    *vec_add(&space->starts) = now;
    vec_reserve(&space->reserved, space->words);
    memset(space->reserved.items, 0, space->words * sizeof(uint64_t));
}

uint32_t node_space_stretch(const NodeSpace *space, Time at) {
    return times_last_by(space->starts.items, space->starts.count, at);
}

/* Makes a stretch begin at an instant, and returns it. */
static uint32_t stretch_cut(NodeSpace *space, Time at) {
    const uint32_t stretch = node_space_stretch(space, at), moved = space->starts.count - stretch;
    if (space->starts.items[stretch] >= at)
        return stretch;
    space->starts.count++;
    vec_reserve(&space->starts, space->starts.count);
    vec_reserve(&space->reserved, space->starts.count * space->words);
    memmove(space->starts.items + stretch + 1, space->starts.items + stretch, moved * sizeof(Time));
    memmove(stretch_hosts(space, stretch + 1), stretch_hosts(space, stretch),
            (size_t)moved * space->words * sizeof(uint64_t));
    space->starts.items[stretch + 1] = at;
    return stretch + 1;
}

void node_space_reserve(NodeSpace *space, const uint64_t *hosts, Time from, Time until) {
    const uint32_t first = stretch_cut(space, from), words = space->words,
                   end = until == NEVER ? space->starts.count : stretch_cut(space, until);
    for (uint32_t word = 0; word < words; word++) {
        const uint64_t bits = hosts[word];
        for (uint32_t stretch = first; bits && stretch < end; stretch++)
            stretch_hosts(space, stretch)[word] |= bits;
    }
    space->middle = 0;
}

static void hosts_unite(uint64_t *sum, const uint64_t *some, const uint64_t *others, uint32_t words) {
    for (uint32_t word = 0; word < words; word++)
        sum[word] = some[word] | others[word];
}

void node_space_reserved(NodeSpace *space, uint32_t stretch, Time to, uint64_t *hosts) {
    const uint32_t words = space->words;
    if (stretch < space->first || stretch >= space->middle || space->starts.items[space->end - 1] > to) {
        space->middle = space->end = node_space_stretch(space, to) + 1;
        vec_reserve(&space->unions, space->middle * words);
        const uint64_t *later = memset(space->rest, 0, words * sizeof *space->rest);
        for (space->first = space->middle; space->first > stretch;) {
            uint64_t *own = space->unions.items + (size_t)--space->first * words;
            hosts_unite(own, later, stretch_hosts(space, space->first), words);
            later = own;
        }
    }
    for (; space->end < space->starts.count && space->starts.items[space->end] <= to; space->end++)
        hosts_unite(space->rest, space->rest, stretch_hosts(space, space->end), words);
    hosts_unite(hosts, space->unions.items + (size_t)stretch * words, space->rest, words);
}

bool node_space_meets(const NodeSpace *space, const uint64_t *hosts, Time from, Time to) {
    const uint32_t first = node_space_stretch(space, from), last = node_space_stretch(space, to);
    for (uint32_t word = 0; word < space->words; word++)
        for (uint32_t stretch = first; hosts[word] && stretch <= last; stretch++)
            if (stretch_hosts(space, stretch)[word] & hosts[word])
                return true;
    return false;
}

static bool stretch_releases(const NodeSpace *space, uint32_t stretch, const uint64_t *hosts) {
    const uint64_t *before = stretch_hosts(space, stretch - 1), *after = stretch_hosts(space, stretch);
    uint64_t released = 0;
    for (uint32_t word = 0; word < space->words; word++)
        released |= before[word] & ~after[word] & hosts[word];
    return released != 0;
}

uint32_t node_space_next_release(const NodeSpace *space, uint32_t stretch, const uint64_t *hosts) {
    while (++stretch < space->starts.count && !stretch_releases(space, stretch, hosts))
        continue;
    return stretch;
}

uint32_t node_space_last_release(const NodeSpace *space, uint32_t stretch, const uint64_t *hosts) {
    while (stretch > 0 && !stretch_releases(space, stretch, hosts))
        stretch--;
    return stretch;
}
