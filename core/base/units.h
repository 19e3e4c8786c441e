/* The units that everything is counted in. All are whole numbers, so that sums are exact. */
#pragma once

#include "core/base/limits.h"

#include <stdint.h>

/* Milliseconds: a duration, or an instant counted from the origin. */
typedef int64_t Time;

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define WEEK (7 * DAY)
#define YEAR (365 * DAY)
#define TIME_MAX (MAX_YEARS * YEAR)

/* No limit, not known, did not happen. It is later than every real time, and adding one to it does not
 * overflow. */
#define NEVER (INT64_MAX / 4)

static inline Time time_after(Time from, Time span) {
    return from == NEVER || span == NEVER ? NEVER : from + span;
}

static inline double time_seconds(Time time) {
    return (double)time / SECOND;
}

/* So much of a resource: thousandths of a slot, MiB of memory, thousandths of a named consumable, or
 * GPU_WHOLEths. */
typedef int64_t Amount;

#define MILLI INT64_C(1000)
#define UNLIMITED (INT64_MAX / 4)

/* One GPU. It divides into thousandths for shares, sevenths for MIG and up to 32 vGPUs. */
#define GPU_WHOLE INT64_C(84000)
#define GPU_MILLI (GPU_WHOLE / MILLI)

/* An amount times a time, which can pass 64 bits. */
__extension__ typedef __int128 Integral;

/* The place of the last of some times, which are in order, that is no later than `at`; or 0. It has no branch
 * to mispredict. */
static inline uint32_t times_last_by(const Time *times, uint32_t count, Time at) {
    uint32_t low = 0;
    for (; count > 1; count -= count / 2)
        low += times[low + count / 2] <= at ? count / 2 : 0;
    return low;
}
