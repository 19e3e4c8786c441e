#include "core/base/prefault.h"

#include "core/base/vec.h"

#include <sys/mman.h>

/* From the back, so as not to race the loop for each page. A page at a time, since nothing can be mapped
 * meanwhile. */
static void *pages_supply(void *context) {
    const Prefault *prefault = context;
    const size_t lead = -(uintptr_t)prefault->items % HUGE_PAGE;
    for (size_t pages = prefault->size > lead ? (prefault->size - lead) / HUGE_PAGE : 0; pages > 0; pages--)
        madvise(prefault->items + lead + (pages - 1) * HUGE_PAGE, HUGE_PAGE, MADV_POPULATE_WRITE);
    return NULL;
}

void prefault_begin(Prefault *prefault, void *items, uint32_t job_count, size_t item_size) {
    *prefault = (Prefault){.items = items, .size = job_count * item_size};
    background_begin(&prefault->background, pages_supply, prefault, job_count);
}
