#include "core/alloc/score_memo.h"

#include "core/base/random.h"

#include <assert.h>
#include <string.h>

enum {
    NOTES_FOR_A_HOST = 48,
    MOST_NOTES = 1 << 20,
};

ScoreMemo score_memo_new(uint32_t host_count) {
    const uint32_t bits = g_bit_storage(MIN((host_count + 1) * NOTES_FOR_A_HOST, MOST_NOTES) - 1);
    return (ScoreMemo){big_array_new((size_t)1 << bits, sizeof(ScoreNote)), 64 - bits};
}

static uint64_t digest_words(const void *bytes, size_t size) {
    uint64_t digest = 0;
    for (size_t at = 0; at < size; at += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(sizeof word, size - at));
        digest = random_mix(digest ^ word);
    }
    return digest | 1;
}

uint64_t score_memo_question(const Ask *ask, int32_t least, int32_t most) {
    const Chunk *chunk = ask->chunk;
    const Demand *demand = ask->demand;
    if (ask->scenario->policy.placement == PLACE_RANDOM || chunk->select || chunk->order ||
        chunk->preference || use_takes_turns(chunk->gpu.use))
        return 0;
    const int64_t facts[] = {demand->shape->id, (intptr_t)chunk, demand->mem, demand->counting,
                             ask->first,        ask->gpu_mem,    least,       most};
    return digest_words(facts, sizeof facts);
}

uint64_t score_memo_host(const HostState *host, size_t size) {
    static_assert(offsetof(HostState, host) < offsetof(HostState, type_id), "the id must not count");
    const size_t start = offsetof(HostState, type_id);
    return digest_words((const char *)host + start, size - start);
}
