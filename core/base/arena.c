#include "core/base/arena.h"

#include "core/base/vec.h"

#include <stdalign.h>
#include <stddef.h>
#include <string.h>

enum {
    FIRST_BYTES = 896, /* inside the arena itself, so that one made to read a short string costs one malloc */
    BLOCK_BYTES = 16384,
};

typedef struct {
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    VEC(Owned) owned;
    char *next;
    size_t room;
    alignas(max_align_t) char first[FIRST_BYTES];
};

Arena *arena_new(void) {
    Arena *arena = g_new0(Arena, 1);
    arena->next = arena->first;
    arena->room = FIRST_BYTES;
    return arena;
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    for (uint32_t i = arena->owned.count; i-- > 0;)
        arena->owned.items[i].destroy(arena->owned.items[i].object);
    g_free(arena->owned.items);
    g_free(arena);
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy) {
    *vec_add(&arena->owned) = (Owned){object, destroy};
    return object;
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    const size_t alignment = alignof(max_align_t);
    const size_t size = (MAX(count * item_size, 1) + alignment - 1) / alignment * alignment;
    if (size > BLOCK_BYTES / 4)
        return arena_own(arena, big_array_new(count, item_size), g_free);
    if (size > arena->room) {
        arena->next = arena_own(arena, g_malloc0(BLOCK_BYTES), g_free);
        arena->room = BLOCK_BYTES;
    }
    arena->next += size;
    arena->room -= size;
    return arena->next - size;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = arena_alloc(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

const char *arena_text(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

const char *arena_slice(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

const char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_text(arena, text);
}
