/* What has been worked out before, found by the bytes of what it was worked out from. */
#pragma once

#include "core/base/arena.h"
#include "core/base/names.h"
#include "core/base/vec.h"

typedef struct {
    Names *keys;
    VEC(void *) values;
} Memo;

/* An empty memo that is freed with the arena. */
Memo *memo_new(Arena *arena);

/* Where the value of a key is kept; it holds NULL at first. The address lasts until this memo is next used. A
 * key must have no padding. */
void **memo_slot(Memo *memo, const void *key, size_t size);
