/* Tells a record that has been read before, as in rotated logs that overlap, from another run under the same
 * id. */
#pragma once

#include "core/base/units.h"
#include "core/text/source.h"

typedef struct Repeats Repeats;

/* What two records of one run have in common, besides their id. */
typedef struct {
    Time submit, start;
    int64_t user;
    Time duration;
} RunKey;

Repeats *repeats_new(void);
void repeats_free(Repeats *repeats);

/* Gives the job that was first noted for this run, which is `job` if the run is new. If the id has had other
 * runs, `id` becomes one of the run's own, 17#2 or 17#3, which lasts until the next call. */
uint32_t repeats_note(Repeats *repeats, Slice *id, const RunKey *key, uint32_t job);
