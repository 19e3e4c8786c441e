#include "core/base/background.h"

#include <pthread.h>

enum {
    MOST_WORKERS = 3 /* a run has no more to do at once */
};

/* The processors belong to the process, so this state does too. The locks are not GLib's, which
 * ThreadSanitizer cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t some_queued = PTHREAD_COND_INITIALIZER, some_done = PTHREAD_COND_INITIALIZER;
static GQueue queued = G_QUEUE_INIT;
static uint32_t workers, running;

static void *worker_run(void *unused G_GNUC_UNUSED) {
    pthread_mutex_lock(&lock);
    for (;;) {
        while (g_queue_is_empty(&queued))
            pthread_cond_wait(&some_queued, &lock);
        Background *background = g_queue_pop_head_link(&queued)->data;
        background->state = BACKGROUND_RUNNING;
        running++;
        pthread_mutex_unlock(&lock);
        background->result = background->work(background->context);
        pthread_mutex_lock(&lock);
        running--;
        background->state = BACKGROUND_DONE;
        pthread_cond_broadcast(&some_done);
    }
    return NULL;
}

void background_begin(Background *background, GThreadFunc work, void *context, uint32_t job_count) {
    *background = (Background){work, context, .link.data = background};
    if (job_count < BACKGROUND_LEAST_JOBS)
        return;
    const uint32_t spare = g_get_num_processors() - 1;
    pthread_mutex_lock(&lock);
    background->state = BACKGROUND_QUEUED;
    g_queue_push_tail_link(&queued, &background->link);
    pthread_t thread;
    if (workers < MIN(running + queued.length, MIN(spare, MOST_WORKERS)) &&
        pthread_create(&thread, NULL, worker_run, NULL) == 0)
        workers++;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&some_queued);
}

bool background_is_done(const Background *background) {
    pthread_mutex_lock(&lock);
    const bool done = background->state == BACKGROUND_DONE;
    pthread_mutex_unlock(&lock);
    return done;
}

void background_abandon(Background *background) {
    pthread_mutex_lock(&lock);
    if (background->state == BACKGROUND_QUEUED) {
        g_queue_unlink(&queued, &background->link);
        background->state = BACKGROUND_LEFT;
    }
    while (background->state == BACKGROUND_RUNNING)
        pthread_cond_wait(&some_done, &lock);
    pthread_mutex_unlock(&lock);
}

void *background_finish(Background *background) {
    background_abandon(background);
    if (background->state == BACKGROUND_LEFT)
        background->result = background->work(background->context);
    background->state = BACKGROUND_DONE;
    return background->result;
}
