/* A job-array script, for Slurm or LSF, in which each element runs one shard of a sweep. */
#pragma once

#include "core/base/error.h"

typedef struct {
    const char *scheduler;    /* "slurm" or "lsf" */
    const char *const *words; /* the sweep's command, without --shard, --threads and --db; ends with NULL */
    const char *db;           /* what the shards' databases are named after, and are to be merged into */
    uint32_t shards, threads;
} ShardArray;

/* The script, which runs in the present working folder. Every word in it is quoted. Free it with g_free. */
char *job_array_script(const ShardArray *array, GError **error);
