/* The words that mean something to YAML unless they are quoted, for its reader and its writer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MERGE_KEY "<<"

static inline bool text_means_null(const char *text) {
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
    return g_strv_contains(spellings, text);
}
