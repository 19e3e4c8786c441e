/* Has the system supply an array's memory in the background, while a loop fills it from the front. Most of
 * the gain is on a virtual machine, whose host may have taken that memory back. */
#pragma once

#include "core/base/background.h"

typedef struct {
    char *items;
    size_t size;
    Background background;
} Prefault;

/* For an array from big_array_new, with an element for each job. End it before the array is freed. */
void prefault_begin(Prefault *prefault, void *items, uint32_t job_count, size_t item_size);

static inline void prefault_end(Prefault *prefault) {
    background_abandon(&prefault->background);
}
