/* A heap of ids, least time first, in which any entry can be moved or removed. */
#pragma once

#include "core/base/units.h"
#include "core/base/vec.h"

#include <stdbool.h>

typedef struct {
    Time time;
    uint32_t id;
} HeapEntry;

/* Zeroed, it is empty. Its memory grows with the largest id, so ids should be dense. */
typedef struct {
    VEC(HeapEntry) entries;
    IdList places; /* by id: its index in `entries` plus one, or 0 */
} Heap;

/* Adds the id, or moves it if it is there. */
void heap_set(Heap *heap, uint32_t id, Time time);

/* Does nothing if the id is not there. */
void heap_remove(Heap *heap, uint32_t id);

/* The id that comes after the first, in a heap of two or more. */
uint32_t heap_second(const Heap *heap);

void heap_clear(Heap *heap);

static inline bool heap_has(const Heap *heap, uint32_t id) {
    return id < heap->places.count && heap->places.items[id] != 0;
}

static inline bool heap_is_empty(const Heap *heap) {
    return heap->entries.count == 0;
}

/* NEVER if the heap is empty. */
static inline Time heap_first_time(const Heap *heap) {
    return heap_is_empty(heap) ? NEVER : heap->entries.items[0].time;
}

/* Removes the first entry and returns its id. */
static inline uint32_t heap_pop(Heap *heap) {
    const uint32_t id = heap->entries.items[0].id;
    heap_remove(heap, id);
    return id;
}
