/* The limits that are lower where the process's memory is capped, as by `ulimit -v`, so that a workload that
 * could not fit is refused before an allocation fails. */
#pragma once

#include "core/base/limits.h"

#include <stdint.h>

/* At most MAX_JOBS and MAX_ID_BYTES. */
int64_t limit_of_jobs(void);
int64_t limit_of_id_bytes(void);

/* How many threads fit, from 1 to MAX_THREADS. A study uses no more, whatever it is asked for. */
int64_t limit_of_threads(void);
