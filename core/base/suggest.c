#include "core/base/suggest.h"

#include <glib.h>
#include <string.h>

enum {
    COMPARED_LENGTH = 64
};

/* Edit distance, ignoring letter case, over the first COMPARED_LENGTH bytes of each name. */
static size_t edit_distance(const char *a, const char *b) {
    const size_t a_length = strnlen(a, COMPARED_LENGTH), b_length = strnlen(b, COMPARED_LENGTH);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t j = 0; j <= COMPARED_LENGTH; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replaced = diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            const size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, shifted);
        }
    }
    return row[b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *known) {
    const size_t distance = edit_distance(suggestion->typed, known);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

const char *suggest_nearest(const char *typed, const char *const *known) {
    Suggestion suggestion = {.typed = typed};
    for (; *known; known++)
        suggestion_offer(&suggestion, *known);
    return suggestion.nearest;
}
