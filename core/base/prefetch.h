/* Asks for memory that will be needed soon. */
#pragma once

#include <stddef.h>

enum {
    CACHE_LINE = 64
};

static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    /* Without this GCC takes a function that only prefetches to have no effect, and drops the calls to it. */
    __asm__ volatile("");
}

static inline void prefetch_span(const void *address, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        prefetch((const char *)address + offset);
    prefetch((const char *)address + size - 1);
}
