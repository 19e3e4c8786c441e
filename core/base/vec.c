#include "core/base/vec.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MALLOC_HEADER = 64 /* at most */
};

/* A block of nearly a whole number of huge pages is mapped on their bounds, and stays so when it moves. */
static size_t block_size(size_t count, size_t item_size) {
    size_t wanted;
    if (!g_size_checked_mul(&wanted, count, item_size))
        g_error("no room for %zu items of %zu bytes", count, item_size);
    if (wanted < HUGE_PAGE / 2)
        return wanted;
    const size_t pages = (wanted + MALLOC_HEADER) / HUGE_PAGE + 1;
    return pages * HUGE_PAGE - MALLOC_HEADER;
}

static void *prefer_huge_pages(void *block, size_t size) {
    if (size >= HUGE_PAGE / 2) {
        /* The whole mapping: were it split in two, realloc could no longer move it without a copy. */
        const uintptr_t lead = (uintptr_t)block % (uintptr_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - lead, malloc_usable_size(block) + lead, MADV_HUGEPAGE);
    }
    return block;
}

void *vec_grow(void *items, uint32_t *capacity, uint32_t wanted, size_t item_size) {
    *capacity = MAX(wanted, *capacity * 2);
    return prefer_huge_pages(g_realloc(items, block_size(*capacity, item_size)), *capacity * item_size);
}

void *big_array_new(size_t count, size_t item_size) {
    return prefer_huge_pages(g_malloc0(block_size(MAX(count, 1), item_size)), count * item_size);
}

void id_list_remove(IdList *list, uint32_t id) {
    uint32_t at = 0;
    while (list->items[at] != id)
        at++;
    list->items[at] = list->items[--list->count];
}
