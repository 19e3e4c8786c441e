/* A scoring policy looks at every host for every job, and between two jobs few hosts change. So its answers
 * are remembered, under a 64-bit digest of the question and of the host's state. */
#pragma once

#include "core/alloc/cluster_state.h"
#include "core/alloc/host_fit.h"

typedef struct {
    uint64_t key;
    double rank; /* the host's key for the policy, or NAN if it has no room */
} ScoreNote;

typedef struct {
    ScoreNote *notes; /* a newer one takes the place of an older */
    uint32_t shift;   /* leaves as many bits of a key as number the notes */
} ScoreMemo;

/* Free its notes with g_free. */
ScoreMemo score_memo_new(uint32_t host_count);

/* A digest of all but the host that decides room and score; 0 if the answer cannot be remembered. */
uint64_t score_memo_question(const Ask *ask, int32_t least, int32_t most);

/* A digest of a host's state, the same for hosts that differ only in their ids. It is never 0. */
uint64_t score_memo_host(const HostState *host, size_t size);

static inline uint64_t score_memo_key(ClusterState *state, HostId host, uint64_t question) {
    if (!state->digests[host])
        state->digests[host] = score_memo_host(cluster_state_host(state, host), state->host_size);
    return state->digests[host] + question;
}

/* The place for an answer. It is there if the note has this key. */
static inline ScoreNote *score_memo_note(const ScoreMemo *memo, uint64_t key) {
    return &memo->notes[key >> memo->shift];
}
