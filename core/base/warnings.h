/* What a user should know before believing a result: distinct sentences, in the order of their coming. */
#pragma once

#include <glib.h>

typedef struct {
    char **items;
    size_t count;
} Warnings;

/* Adds a warning, unless the same text is already there. */
void warnings_add(Warnings *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void warnings_extend(Warnings *warnings, const Warnings *more);
void warnings_clear(Warnings *warnings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Warnings, warnings_clear)
