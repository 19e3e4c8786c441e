#include "core/base/memory_cap.h"

#include <sys/resource.h>

static int64_t within_memory(int64_t most, rlim_t bytes_each) {
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur / bytes_each >= (rlim_t)most)
        return most;
    return (int64_t)(cap.rlim_cur / bytes_each);
}

int64_t limit_of_jobs(void) {
    return within_memory(MAX_JOBS, 256);
}

/* A thread takes 8 MiB of addresses for its stack, and up to 128 while malloc makes its arena. */
int64_t limit_of_threads(void) {
    const int64_t most = within_memory(MAX_THREADS, 256 << 20);
    return most > 0 ? most : 1;
}

int64_t limit_of_id_bytes(void) {
    return within_memory(MAX_ID_BYTES, 8);
}
