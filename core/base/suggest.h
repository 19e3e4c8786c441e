/* "Did you mean": the known name that is nearest to a mistyped one. */
#pragma once

#include <stddef.h>

/* Start with {.typed = name}, offer every known name, then read `nearest`. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a name has been offered; it points at the offered text */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);

/* The nearest of a list that ends with NULL; NULL if the list is empty. */
const char *suggest_nearest(const char *typed, const char *const *known);
