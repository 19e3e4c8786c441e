/* The limits on input, which docs/limits.md states. Each is well above real use; input past one is refused
 * with exit status 2. */
#pragma once

/* Any text. */
enum {
    MAX_LINE_BYTES = 1 << 20,
    MAX_NESTING = 64, /* of YAML, XML, expressions, groups and includes */
    MAX_YEARS = 300,  /* of any duration, and of any instant from the origin */
};

/* Clusters. */
enum {
    MAX_HOSTS = 200000,
    MAX_POOLS = 1000,
    MAX_NODE_KINDS = 1000, /* in a node list, where each becomes a pool */
    MAX_HOST_GPUS = 32,    /* LSF's own maximum, and the width of a GPU mask */
    MAX_MESH_GPUS = 16,    /* on a host whose GPUs are not all linked alike, where sets must be searched */
    MAX_SOCKETS = 16,
    MAX_CORES = 1 << 20, /* on a socket */
    MAX_CORE_THREADS = 64,
    MAX_SLOTS = 100000000, /* on one host, and tasks in one job */
    MAX_RESOURCES = 1000,
    MAX_NAME_BYTES = 255, /* of a host, pool or group, and of a range */
    MAX_RANGE_DIGITS = 9,
    MAX_TOPOLOGY_MIB = 16,
};

/* Scenarios. */
enum {
    MAX_YAML_BYTES = 32 << 20,
    MAX_YAML_NODES = 2000000,       /* keys and values, with aliases expanded */
    MAX_CHECKED_VALUES = 1000000,   /* in all, with bare lists split into their words */
    MAX_ENTRIES = 10000,            /* of a list or mapping that has no limit of its own */
    MAX_QUEUES = 10000,             /* the scheduler holds a tier in 16 bits, and relates each pair */
    MAX_EXPANDED_BYTES = 256 << 20, /* that lists of hosts and users may take once they are expanded */
    MAX_WINDOWS = 1000,
    MAX_WINDOW_INTERVALS = 100,
};

/* An LSF directory, with all that it includes. */
enum {
    MAX_LSF_FILES = 1000,
    MAX_LSF_MIB = 32,
    MAX_LSF_WORDS = 1000000,
    MAX_LSF_NAMES = 1000000, /* that are visited as groups and ranges are expanded */
    MAX_LSF_QUEUES = 1000,   /* each may come to name all the rest as those that it preempts */
};

/* Workloads. */
enum {
    MAX_JOBS = 50000000,
    MAX_ARRAY_SIZE = 1000000,
    MAX_ID_BYTES = 1 << 30, /* of all ids together, which are found by 32-bit offsets */
    MAX_CSV_COLUMNS = 2000,
    MAX_ZIPF_COUNT = 1000000,
    MAX_RESTARTS = 1000, /* of one job by host failures; then it is given up */
};

/* One job's request. */
enum {
    MAX_GPU_COUNT = 1000000,
    MAX_EXPRESSION_TERMS = 4096, /* of a select[] or -w; it bounds the depth of every walk of a tree */
    MAX_ALTERNATIVES = 64,       /* of one resource requirement, once its levels are merged */
    MAX_REQUEST_PARTS = 128,     /* -R options of a job, sections of a string, or names in a section */
};

/* Studies. */
enum {
    MAX_STUDY_RUNS = 100000,
    MAX_THREADS = 1024,
    MAX_FILL_ARRIVALS = 10000000,
    MAX_BASELINE_BYTES = 16 << 20,
};
