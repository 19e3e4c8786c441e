/* The stated limits on input. Each is well above real use; input past one is refused with exit status 2. */
#pragma once

enum {
    MAX_HOSTS = 200000,
    MAX_HOST_GPUS = 32, /* LSF's own maximum, and the width of a GPU mask */
    MAX_MESH_GPUS = 16, /* on a host whose GPUs are not all linked alike, where sets must be searched */
    MAX_SOCKETS = 16,
    MAX_SLOTS = 100000000, /* on one host, and tasks in one job */
    MAX_JOBS = 50000000,
    MAX_ARRAY_SIZE = 1000000,
    MAX_YEARS = 300, /* of any duration, and of any instant from the origin */
    MAX_LINE_BYTES = 1 << 20,
    MAX_NESTING = 64,    /* of YAML, expressions, groups and includes */
    MAX_RESTARTS = 1000, /* of one job by host failures; then it is given up */
    MAX_STUDY_RUNS = 100000,
};
