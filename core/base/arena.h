/* Memory for values that are built once and freed together, such as a scenario or a bound model. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t count, size_t item_size);
#define arena_array(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size);

/* NULL gives NULL. */
const char *arena_text(Arena *arena, const char *text);
const char *arena_slice(Arena *arena, const char *text, size_t length);
const char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Calls `destroy` on the object when the arena is freed. Returns the object. */
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);
