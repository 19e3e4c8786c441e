/* What the parts of binding share while one model is made. */
#pragma once

#include "core/lsf/res_req.h"
#include "sim/bind/host_sets.h"
#include "sim/bind/memo.h"

/* Something that was assumed or passed over, and for how many jobs. It becomes one warning. */
typedef struct {
    const char *text;
    int64_t jobs;
} Note;

typedef struct {
    Model *model;
    const Scenario *scenario;
    const Cluster *cluster;
    const Workload *workload;
    Arena *work; /* freed when the model is finished */
    HostSets *sets;
    Names *labels; /* every label that some host has */
    bool history, history_known;
    Memo *copies; /* texts and arrays in the model's arena */
    Memo *asks, *demands, *chunks, *shapes, *selects, *orders, *host_lists, *host_groups, *notes;
    GPtrArray *shape_list, *note_list;
} Binder;

/* Free it with arena_free(binder->work). */
Binder *binder_new(Model *model);

/* Whether the trace records starts. If so, LSF took its jobs, and a name that the scenario lacks is a gap in
 * the scenario and no fault of theirs. */
bool binder_has_history(Binder *binder);

/* The model's one copy of a text, or of an array of values that have no padding. A NULL text gives NULL. */
const char *binder_text(Binder *binder, const char *text);
const void *binder_copy(Binder *binder, const void *items, size_t count, size_t item_size);

/* The notes with these texts, ending with NULL; NULL if there are none. */
Note *const *binder_notes(Binder *binder, const Word *texts);

static inline void notes_count(Note *const *notes, int64_t jobs) {
    for (; notes && *notes; notes++)
        (*notes)->jobs += jobs;
}

/* Gives the model its shapes, partitions, cells and warnings. */
void binder_finish(Binder *binder);
