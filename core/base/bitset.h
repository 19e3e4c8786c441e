/* Sets of small numbers as bits: arrays of words for hosts, one 32-bit mask for the GPUs of a host. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    WORD_BITS = 64
};

static inline uint32_t bitset_words(uint32_t size) {
    return (size + WORD_BITS - 1) / WORD_BITS;
}

/* An empty set with room for 0..size-1. Free it with g_free. */
static inline uint64_t *bitset_new(uint32_t size) {
    return g_new0(uint64_t, bitset_words(size) + 1);
}

static inline bool bitset_has(const uint64_t *set, uint32_t bit) {
    return set[bit / WORD_BITS] >> (bit % WORD_BITS) & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t bit) {
    set[bit / WORD_BITS] |= UINT64_C(1) << (bit % WORD_BITS);
}

static inline void bitset_remove(uint64_t *set, uint32_t bit) {
    set[bit / WORD_BITS] &= ~(UINT64_C(1) << (bit % WORD_BITS));
}

/* With no branch to mispredict. */
static inline void bitset_remove_if(uint64_t *set, uint32_t bit, bool condition) {
    set[bit / WORD_BITS] &= ~((uint64_t)condition << (bit % WORD_BITS));
}

/* The least member that is `from` or more; `size` if there is none. */
static inline uint32_t bitset_next(const uint64_t *set, uint32_t size, uint32_t from) {
    for (; from < size; from = (from / WORD_BITS + 1) * WORD_BITS) {
        const uint64_t rest = set[from / WORD_BITS] >> (from % WORD_BITS);
        if (rest)
            return from + (uint32_t)__builtin_ctzll(rest);
    }
    return size;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `bit` is declared */
#define BITSET_EACH(bit, set, size)                                                                          \
    for (uint32_t bit = bitset_next(set, size, 0); bit < (size); bit = bitset_next(set, size, bit + 1))

#define MASK_EACH(bit, mask)                                                                                 \
    for (uint32_t bit##_rest = (mask), bit; bit##_rest && (bit = (uint32_t)__builtin_ctz(bit##_rest), true); \
         bit##_rest &= bit##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline int32_t mask_count(uint32_t mask) {
    /* The builtin is a library call unless the compiler may assume a recent processor. */
    mask -= mask >> 1 & 0x55555555U;
    mask = (mask & 0x33333333U) + (mask >> 2 & 0x33333333U);
    return (int32_t)(((mask + (mask >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

/* Bits 0..count-1. */
static inline uint32_t mask_first(int32_t count) {
    return (uint32_t)((UINT64_C(1) << count) - 1);
}
