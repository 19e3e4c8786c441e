#include "sim/bind/memo.h"

static void memo_clear(void *data) {
    Memo *memo = data;
    names_free(memo->keys);
    g_free(memo->values.items);
}

Memo *memo_new(Arena *arena) {
    Memo *memo = arena_own(arena, arena_array(arena, Memo, 1), memo_clear);
    memo->keys = names_new();
    return memo;
}

void **memo_slot(Memo *memo, const void *key, size_t size) {
    const NameId id = names_intern(memo->keys, key, size);
    while (memo->values.count <= id)
        *vec_add(&memo->values) = NULL;
    return &memo->values.items[id];
}
