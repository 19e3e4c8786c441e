#include "core/text/source.h"

#include "core/base/limits.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    READ_BYTES = 128 << 10
};

struct Source {
    gzFile file;
    Where where;
    char *buffer;
    size_t from, to, capacity; /* buffer[from..to] is unread, and has a NUL after it */
    char line_end;
    bool ended, unfinished;
};

static bool source_fail(const Source *source, GError **error) {
    int code;
    gzerror(source->file, &code);
    const char *cause = code == Z_ERRNO       ? g_strerror(errno)
                        : code == Z_BUF_ERROR ? "the gzip file is cut off; copy or download it again"
                                              : "the gzip file is damaged; copy or download it again";
    return fail_at(error, (Where){source->where.file, 0}, "%s", cause);
}

/* Reads up to `count` more bytes, after moving the unread ones to the front. */
static bool source_fill(Source *source, size_t count, GError **error) {
    source->to -= source->from;
    if (source->from > 0)
        memmove(source->buffer, source->buffer + source->from, source->to);
    source->from = 0;
    if (source->to + count >= source->capacity) {
        source->capacity = source->to + count + READ_BYTES;
        source->buffer = g_realloc(source->buffer, source->capacity + sizeof(uint64_t));
    }
    const int got = gzread(source->file, source->buffer + source->to, (unsigned)count);
    int code;
    gzerror(source->file, &code);
    if (got < 0 || code != Z_OK)
        return source_fail(source, error);
    source->to += (size_t)got;
    memset(source->buffer + source->to, 0, sizeof(uint64_t));
    source->ended = (size_t)got < count;
    return true;
}

static bool source_check_start(Source *source, GError **error) {
    const char *start = source->buffer;
    if (memchr(start, '\0', MIN(source->to, 64)))
        return fail_at(error, (Where){source->where.file, 1},
                       "this is not UTF-8 text (a workbook, an archive or UTF-16?); save it as UTF-8 text or "
                       "CSV, which may be gzipped");
    if (g_str_has_prefix(start, "\xef\xbb\xbf"))
        source->from = 3;
    source->line_end = !memchr(start, '\n', source->to) && memchr(start, '\r', source->to) ? '\r' : '\n';
    return true;
}

Source *source_open(const char *path, GError **error) {
    const bool standard = g_str_equal(path, "-");
    g_autoptr(Source) source = g_new0(Source, 1);
    source->where.file = g_intern_string(standard ? "standard input" : path);
    source->file = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!source->file) {
        fail_at(error, source->where, "%s", g_strerror(errno));
        return NULL;
    }
    gzbuffer(source->file, READ_BYTES / 4);
    if (!source_fill(source, READ_BYTES, error) || !source_check_start(source, error))
        return NULL;
    return g_steal_pointer(&source);
}

void source_free(Source *source) {
    if (!source)
        return;
    if (source->file)
        gzclose(source->file);
    g_free(source->buffer);
    g_free(source);
}

bool source_line(Source *source, Slice *line, GError **error) {
    char *end;
    while (!(end = memchr(source->buffer + source->from, source->line_end, source->to - source->from)) &&
           !source->ended && source->to - source->from <= MAX_LINE_BYTES)
        if (!source_fill(source, READ_BYTES, error))
            return false;
    if (source->from == source->to)
        return false;
    char *text = source->buffer + source->from;
    size_t length = end ? (size_t)(end - text) : source->to - source->from;
    source->where.line++;
    if (length > MAX_LINE_BYTES)
        return fail_at(error, source->where, "the line is longer than the limit of %d bytes", MAX_LINE_BYTES);
    source->unfinished = !end;
    source->from += length + (end != NULL);
    while (length > 0 && text[length - 1] == '\r')
        length--;
    text[length] = '\0';
    *line = (Slice){text, length};
    return true;
}

bool source_peek(Source *source, size_t wanted, Slice *ahead, GError **error) {
    const size_t unread = source->to - source->from;
    if (unread < wanted && !source->ended && !source_fill(source, wanted - unread, error))
        return false;
    *ahead = (Slice){source->buffer + source->from, source->to - source->from};
    return true;
}

Where source_where(const Source *source) {
    return source->where;
}

bool source_line_is_unfinished(const Source *source) {
    return source->unfinished;
}
