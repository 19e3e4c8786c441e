/* A growing array that keeps its element type and inlines, for the paths where GArray is too slow. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Zeroed, it is empty. Free it with g_free(vec.items). */
#define VEC(Type)                                                                                            \
    struct {                                                                                                 \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        uint32_t count, capacity;                                                                            \
    }

/* The analyzer cannot see that an array with room has items. */
#ifdef __clang_analyzer__
#define vec_lacks(vec, wanted) 1
#else
#define vec_lacks(vec, wanted) ((wanted) > (vec)->capacity)
#endif

/* Makes room for `wanted` elements in all. It may move them. */
#define vec_reserve(vec, wanted)                                                                             \
    (vec_lacks(vec, wanted)                                                                                  \
         ? (void)((vec)->items = vec_grow((vec)->items, &(vec)->capacity, (wanted), sizeof *(vec)->items))   \
         : (void)0)

/* Appends an element that is not initialised, and gives its address. */
#define vec_add(vec) (vec_reserve(vec, (vec)->count + 1), &(vec)->items[(vec)->count++])

/* Makes one array hold the elements of another, which is not empty. */
#define vec_assign(to, from)                                                                                 \
    (vec_reserve(to, (from)->count), (to)->count = (from)->count,                                            \
     (void)memcpy((to)->items, (from)->items, (from)->count * sizeof *(to)->items))

/* Loops with `item` pointing at each element. The loop must not add any. */
#define VEC_EACH(item, vec) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                 \
    for (__typeof__((vec)->items + 0) item = (vec)->items; (item) && (item) < (vec)->items + (vec)->count;   \
         (item)++)

typedef VEC(uint32_t) IdList;

void *vec_grow(void *items, uint32_t *capacity, uint32_t wanted, size_t item_size);

enum {
    HUGE_PAGE = 2 << 20
};

/* Zeroed memory for an array with an element for each job, on huge pages where the system has them: at a
 * million jobs, page faults otherwise cost as much as the scheduler. Free it with g_free. */
void *big_array_new(size_t count, size_t item_size);

/* Takes the first `id` out of a list that holds it, by moving the last one into its place. */
void id_list_remove(IdList *list, uint32_t id);
