/* The lines of a text file, which may be gzipped or standard input. Only a buffer's worth is in memory. */
#pragma once

#include "core/base/error.h"

typedef struct Source Source;

/* Bytes in a reader's buffer, with a NUL after them. They may be changed, and last until the next read. */
typedef struct {
    char *text;
    size_t length;
} Slice;

/* "-" is standard input. A byte-order mark is dropped, and a file that is not text is refused. */
Source *source_open(const char *path, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* The next line, without its ending; a whole word can be loaded from any place in it. False at the end of the
 * file, and also, with the error set, on a line past MAX_LINE_BYTES or a gzip file that is cut off or
 * damaged. */
bool source_line(Source *source, Slice *line, GError **error);

/* What is still unread: at least `wanted` bytes of it, unless the file ends first. It must not be changed. */
bool source_peek(Source *source, size_t wanted, Slice *ahead, GError **error);

/* The place of the last line read. Its file is an interned string. */
Where source_where(const Source *source);

/* Whether the last line read was the file's last and had no ending, as when a log was cut short. */
bool source_line_is_unfinished(const Source *source);
