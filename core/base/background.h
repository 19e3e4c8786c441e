/* Work on a long trace that can go on beside other work, on a second thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GThreadFunc work;
    void *context;
    GThread *thread; /* NULL if the work is left until it is waited for */
} Background;

/* For fewer jobs, a thread costs more than it saves. */
static inline Background background_begin(GThreadFunc work, void *context, uint32_t job_count) {
    enum {
        LEAST_JOBS = 200000
    };
    return (Background){work, context,
                        job_count >= LEAST_JOBS ? g_thread_try_new("background", work, context, NULL) : NULL};
}

/* Gives what the work returns. */
static inline void *background_finish(Background *background) {
    return background->thread ? g_thread_join(g_steal_pointer(&background->thread))
                              : background->work(background->context);
}

/* For work that turns out not to be needed. */
static inline void background_abandon(Background *background) {
    if (background->thread)
        background_finish(background);
}
