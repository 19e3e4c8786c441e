#include "core/base/heap.h"

/* Four children make it half as deep as two, for much the same work at each level. */
enum {
    BRANCHES = 4
};

static void entry_put(Heap *heap, uint32_t at, HeapEntry entry) {
    heap->entries.items[at] = entry;
    heap->places.items[entry.id] = at + 1;
}

static inline void entry_raise(Heap *heap, uint32_t at, HeapEntry entry) {
    const HeapEntry *entries = heap->entries.items;
    for (uint32_t parent; at > 0 && entry.time < entries[parent = (at - 1) / BRANCHES].time; at = parent)
        entry_put(heap, at, entries[parent]);
    entry_put(heap, at, entry);
}

/* The least of the children that begin at `first`. */
static inline uint32_t least_child(const HeapEntry *entries, uint32_t count, uint32_t first) {
    if (first + BRANCHES <= count) {
        const uint32_t left = first + (entries[first + 1].time < entries[first].time);
        const uint32_t right = first + 2 + (entries[first + 3].time < entries[first + 2].time);
        return left + (right - left) * (entries[right].time < entries[left].time);
    }
    uint32_t least = first;
    for (uint32_t child = first + 1; child < count; child++)
        least = entries[child].time < entries[least].time ? child : least;
    return least;
}

/* Fills the hole at `at`. Sinking the hole to the bottom first takes no branch that is hard to predict. */
static void entry_settle(Heap *heap, uint32_t at, HeapEntry entry) {
    const HeapEntry *entries = heap->entries.items;
    const uint32_t count = heap->entries.count;
    for (uint32_t first; (first = BRANCHES * at + 1) < count;) {
        const uint32_t least = least_child(entries, count, first);
        entry_put(heap, at, entries[least]);
        at = least;
    }
    entry_raise(heap, at, entry);
}

uint32_t heap_second(const Heap *heap) {
    return heap->entries.items[least_child(heap->entries.items, heap->entries.count, 1)].id;
}

void heap_set(Heap *heap, uint32_t id, Time time) {
    while (heap->places.count <= id)
        *vec_add(&heap->places) = 0;
    const HeapEntry entry = {time, id};
    if (heap_has(heap, id)) {
        entry_settle(heap, heap->places.items[id] - 1, entry);
    } else {
        *vec_add(&heap->entries) = entry;
        entry_raise(heap, heap->entries.count - 1, entry);
    }
}

void heap_remove(Heap *heap, uint32_t id) {
    if (!heap_has(heap, id))
        return;
    const uint32_t at = heap->places.items[id] - 1;
    heap->places.items[id] = 0;
    if (at < --heap->entries.count)
        entry_settle(heap, at, heap->entries.items[heap->entries.count]);
}

void heap_clear(Heap *heap) {
    g_free(heap->entries.items);
    g_free(heap->places.items);
    *heap = (Heap){0};
}
