/* Work on a long trace that can go on beside other work. It waits its turn for a spare processor, and if none
 * has taken it up by the time that it is needed, whoever needs it does it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    BACKGROUND_LEFT, /* for whoever needs it */
    BACKGROUND_QUEUED,
    BACKGROUND_RUNNING,
    BACKGROUND_DONE,
} BackgroundState;

/* It must stay where it is until it is finished or abandoned. */
typedef struct {
    GThreadFunc work;
    void *context, *result;
    BackgroundState state;
    GList link;
} Background;

enum {
    BACKGROUND_LEAST_JOBS = 200000 /* for a shorter trace, a thread costs more than it saves */
};

void background_begin(Background *background, GThreadFunc work, void *context, uint32_t job_count);

/* Whether background_finish would return at once. */
bool background_is_done(const Background *background);

/* Gives what the work returns. */
void *background_finish(Background *background);

/* For work that may turn out not to be needed. Afterwards it is over, or will never begin. */
void background_abandon(Background *background);
