/* Random draws with no state. A draw is a function of the seed, its purpose, its subject (a job or host) and
 * its occurrence, so changing a policy changes no other draw. */
#pragma once

#include <stdint.h>

/* Results depend on these numbers: add to the end. */
typedef enum {
    DRAW_REPLICATION,
    DRAW_GENERATOR,
    DRAW_SCALE,
    DRAW_JITTER,
    DRAW_FAILURE,
    DRAW_HOST,
    DRAW_GPU,
    DRAW_FILL_ORDER,
    DRAW_FILL_COPY,
    DRAW_FILL_RANK,
} DrawPurpose;

/* One step of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t random_mix(uint64_t x) {
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* What all the draws for a purpose have in common, for those who make many. */
static inline uint64_t random_stream(uint64_t seed, DrawPurpose purpose) {
    return random_mix(random_mix(seed) + purpose);
}

static inline uint64_t random_stream_bits(uint64_t stream, uint64_t subject, uint64_t occurrence) {
    return random_mix(random_mix(stream + subject) + occurrence);
}

static inline uint64_t random_bits(uint64_t seed, DrawPurpose purpose, uint64_t subject,
                                   uint64_t occurrence) {
    return random_stream_bits(random_stream(seed, purpose), subject, occurrence);
}

/* Uniform between 0 and 1, and never either. */
static inline double random_bits_to_unit(uint64_t bits) {
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

static inline double random_unit(uint64_t seed, DrawPurpose purpose, uint64_t subject, uint64_t occurrence) {
    return random_bits_to_unit(random_bits(seed, purpose, subject, occurrence));
}
