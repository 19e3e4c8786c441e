#include "core/base/heap.h"

static bool entry_before(HeapEntry a, HeapEntry b) {
    return (a.time < b.time) | ((a.time == b.time) & (a.id < b.id));
}

static void entry_put(Heap *heap, uint32_t at, HeapEntry entry) {
    heap->entries.items[at] = entry;
    heap->places.items[entry.id] = at + 1;
}

static void entry_raise(Heap *heap, uint32_t at, HeapEntry entry) {
    for (; at > 0 && entry_before(entry, heap->entries.items[(at - 1) / 2]); at = (at - 1) / 2)
        entry_put(heap, at, heap->entries.items[(at - 1) / 2]);
    entry_put(heap, at, entry);
}

/* Fills the hole at `at`. Sinking the hole to the bottom first takes no branch that is hard to predict. */
static void entry_settle(Heap *heap, uint32_t at, HeapEntry entry) {
    const HeapEntry *entries = heap->entries.items;
    for (uint32_t child = 2 * at + 1; child < heap->entries.count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->entries.count)
            child += entry_before(entries[child + 1], entries[child]);
        entry_put(heap, at, entries[child]);
    }
    entry_raise(heap, at, entry);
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
