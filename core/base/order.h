/* Comparisons for qsort and bsearch. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Of two uint32_t, such as ids. */
static inline int id_compare(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Of two pointers to text, by their bytes. */
static inline int text_compare(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
