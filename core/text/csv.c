#include "core/text/csv.h"

#include "core/base/vec.h"

#include <csv.h>
#include <string.h>

enum {
    HEADER_LINES = 200,         /* how far down the header may be */
    HEAD_BYTES = 64 << 10,      /* how much is looked at for clues to the notation */
    MOST_HEAD_BYTES = 32 << 20, /* and how much if some cell needs one */
};

/* "|#" is a common choice for sacct's --delimiter. On a tie the first wins. */
static const char *const separators[] = {",", ";", "\t", "|#", "|"};

struct Csv {
    Source *source;
    const char *separator;
    struct csv_parser parser;
    Where where;
    GPtrArray *header;
    bool header_quoted;
    VEC(Slice) cells;
    char *unquoted; /* the cells that libcsv has handed over */
    size_t unquoted_length;
    bool row_ended, overflowed;
    Notation notation;
};

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

G_GNUC_NO_INLINE static Slice slice_trim(char *from, char *to) {
    static const char no_break_space[] = "\u00a0";
    for (;;) {
        if (from < to && is_blank(*from))
            from++;
        else if (from < to && is_blank(to[-1]))
            to--;
        else if (to - from >= 2 && memcmp(from, no_break_space, 2) == 0)
            from += 2;
        else if (to - from >= 2 && memcmp(to - 2, no_break_space, 2) == 0)
            to -= 2;
        else
            break;
    }
    *to = '\0';
    return (Slice){from, (size_t)(to - from)};
}

static inline Slice cut_cell(char *from, char *to) {
    const bool bare = (signed char)*from > ' ' && (from == to || (signed char)to[-1] > ' ');
    *to = '\0';
    return bare ? (Slice){from, (size_t)(to - from)} : slice_trim(from, to);
}

/* Whether each pair of quotes holds a whole cell, and no quote. */
static bool quotes_are_simple(const Csv *csv, Slice line) {
    const char separator = *csv->separator, *end = line.text + line.length;
    for (const char *at = line.text; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        if (at > line.text && at[-1] != separator)
            return false;
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        if (!at || (at + 1 < end && at[1] != separator))
            return false;
    }
    return true;
}

/* Nearly all lines have simple quotes or none, and splitting those where they lie is several times faster
 * than libcsv. Without `quoted`, a quote is like any other character. */
static void split_in_place(Csv *csv, Slice line, bool quoted) {
    const char first = csv->separator[0], second = csv->separator[1];
    char *end = line.text + line.length;
    *end = first;
    vec_reserve(&csv->cells, (uint32_t)line.length + 1);
    Slice *cell = csv->cells.items;
    for (char *from = line.text, *at; from <= end; from = at + 1 + (second != '\0')) {
        if (*from == '"' && quoted) {
            at = (char *)rawmemchr(from + 1, '"') + 1;
            *cell++ = cut_cell(from + 1, at - 1);
            continue;
        }
        for (at = from; *at != first || (second && at < end && at[1] != second);)
            at++;
        *cell++ = cut_cell(from, at);
    }
    csv->cells.count = (uint32_t)(cell - csv->cells.items);
}

static void on_cell(void *text, size_t length, void *data) {
    Csv *csv = data;
    csv->overflowed |= csv->unquoted_length + length > MAX_LINE_BYTES;
    if (csv->overflowed)
        return;
    char *copy = csv->unquoted + csv->unquoted_length;
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    csv->unquoted_length += length + 1;
    *vec_add(&csv->cells) = cut_cell(copy, copy + length);
}

static void on_row_end(int terminator, void *data) {
    (void)terminator;
    ((Csv *)data)->row_ended = true;
}

static void quoted_begin(Csv *csv) {
    csv_fini(&csv->parser, NULL, NULL, NULL);
    csv_set_delim(&csv->parser, (unsigned char)csv->separator[0]);
    csv->cells.count = 0;
    csv->unquoted_length = 0;
    csv->row_ended = csv->overflowed = false;
}

static void quoted_feed(Csv *csv, Slice line) {
    csv_parse(&csv->parser, line.text, line.length, on_cell, on_row_end, csv);
    csv_parse(&csv->parser, "\n", 1, on_cell, on_row_end, csv);
}

static bool has_quotes(const Csv *csv, Slice line) {
    return !csv->separator[1] && memchr(line.text, '"', line.length);
}

/* Splits a copy of one line, whose quotes need not close. The cells last as long as `copy` does. */
static void split_copy(Csv *csv, const char *text, size_t length, GString *copy) {
    g_string_append_len(g_string_truncate(copy, 0), text, (gssize)length);
    const Slice line = {copy->str, copy->len};
    if (has_quotes(csv, line)) {
        quoted_begin(csv);
        quoted_feed(csv, line);
    } else {
        split_in_place(csv, line, false);
    }
}

/* Splits a row, reading on while a quote is open. */
static bool split_quoted(Csv *csv, Slice line, GError **error) {
    quoted_begin(csv);
    quoted_feed(csv, line);
    for (size_t length = line.length; !csv->row_ended || csv->overflowed; length += line.length + 1) {
        g_autoptr(GError) cause = NULL;
        if (length > MAX_LINE_BYTES || !source_line(csv->source, &line, &cause)) {
            if (!cause)
                return fail_at(error, csv->where, "a quote that opens in this row is not closed");
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        quoted_feed(csv, line);
    }
    return true;
}

static bool split_row(Csv *csv, Slice line, bool quoted, GError **error) {
    quoted = quoted && has_quotes(csv, line);
    if (quoted && !quotes_are_simple(csv, line))
        return split_quoted(csv, line, error);
    split_in_place(csv, line, quoted);
    return true;
}

static const char *skip_punctuation(const char *name) {
    while (*name && (signed char)*name > 0 && !g_ascii_isalnum(*name))
        name++;
    return name;
}

bool csv_names_match(const char *a, const char *b) {
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b) || !*a)
            return *a == *b;
    }
}

static uint32_t count_known(const Csv *csv, const char *const *known) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < MIN(csv->cells.count, MAX_CSV_COLUMNS); i++) {
        const char *cell = csv->cells.items[i].text, *const *name = known;
        while (*name && !(*cell && csv_names_match(cell, *name)))
            name++;
        count += *name != NULL;
    }
    return count;
}

/* Sets the separator, and gives the offset of the header in `head`; or -1. */
static ptrdiff_t find_header(Csv *csv, const char *head, const char *const *known) {
    g_autoptr(GString) copy = g_string_new(NULL);
    const char *best_separator = separators[0], *at = head;
    ptrdiff_t best_offset = -1;
    uint32_t best = 0;
    for (int line = 0; *at && best < 2 && line < HEADER_LINES; line++) {
        const size_t length = strcspn(at, "\r\n");
        for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
            csv->separator = separators[i];
            split_copy(csv, at, length, copy);
            const uint32_t count = count_known(csv, known);
            if (count > best) {
                best = count;
                best_offset = at - head;
                best_separator = separators[i];
            }
        }
        at += length + strspn(at + length, "\r\n");
    }
    csv->separator = best_separator;
    return best_offset;
}

static bool read_header(Csv *csv, const char *const *known, GError **error) {
    Slice head, line;
    if (!source_peek(csv->source, HEAD_BYTES, &head, error))
        return false;
    csv->where = (Where){source_where(csv->source).file, 1};
    const ptrdiff_t offset = find_header(csv, head.text, known);
    if (offset < 0 && !head.text[strspn(head.text, " \t\r\n")])
        return fail_at(error, csv->where, "the file is empty");
    if (offset < 0)
        return fail_at(error, csv->where, "found no header: no row names a known column, such as '%s'",
                       known[0]);
    /* Lines above the header are whole in the buffer, so reading them moves nothing. */
    for (const char *header = head.text + offset; head.text < header;)
        if (!source_line(csv->source, &line, error) || !source_peek(csv->source, 0, &head, error))
            return false;
    if (!source_line(csv->source, &line, error))
        return fail_at(error && *error ? NULL : error, csv->where,
                       "the lines do not all end in the same way");
    csv->where = source_where(csv->source);
    csv->header_quoted = has_quotes(csv, line);
    if (!split_row(csv, line, true, error))
        return false;
    if (csv->cells.count > MAX_CSV_COLUMNS)
        return fail_at(error, csv->where, "the header is past the limit of %d columns", MAX_CSV_COLUMNS);
    VEC_EACH (cell, &csv->cells)
        g_ptr_array_add(csv->header, g_utf8_make_valid(cell->text, -1));
    return true;
}

static bool learn_notation(Csv *csv, GError **error) {
    g_autoptr(GString) copy = g_string_new(NULL);
    csv->notation.semicolons = *csv->separator == ';';
    size_t done = 0;
    for (size_t wanted = HEAD_BYTES; wanted <= MOST_HEAD_BYTES; wanted *= 2) {
        Slice ahead;
        if (!source_peek(csv->source, wanted, &ahead, error))
            return false;
        const bool whole = ahead.length < wanted;
        while (done < MIN(ahead.length, wanted)) {
            const size_t length = strcspn(ahead.text + done, "\r\n");
            if (done + length == ahead.length && !whole)
                break;
            split_copy(csv, ahead.text + done, length, copy);
            VEC_EACH (cell, &csv->cells)
                notation_learn(&csv->notation, cell->text);
            done += length + 1;
        }
        if (whole || !notation_wants_clues(&csv->notation))
            break;
    }
    return true;
}

Csv *csv_open(Source *source, const char *const *known, GError **error) {
    g_autoptr(Csv) csv = g_new0(Csv, 1);
    csv->source = source;
    csv->header = g_ptr_array_new_with_free_func(g_free);
    csv->unquoted = g_malloc(MAX_LINE_BYTES + 1);
    csv_init(&csv->parser, 0);
    return read_header(csv, known, error) && learn_notation(csv, error) ? g_steal_pointer(&csv) : NULL;
}

void csv_close(Csv *csv) {
    if (!csv)
        return;
    csv_free(&csv->parser);
    g_ptr_array_unref(csv->header);
    g_free(csv->cells.items);
    g_free(csv->unquoted);
    g_free(csv);
}

uint32_t csv_column_count(const Csv *csv) {
    return csv->header->len;
}

const char *csv_column_name(const Csv *csv, uint32_t column) {
    return csv->header->pdata[column];
}

int csv_column(const Csv *csv, const char *name) {
    for (uint32_t column = 0; column < csv->header->len; column++)
        if (csv_names_match(csv_column_name(csv, column), name))
            return (int)column;
    return -1;
}

static bool cells_are_empty(const Csv *csv, uint32_t from) {
    for (uint32_t i = from; i < csv->cells.count; i++)
        if (csv->cells.items[i].length > 0)
            return false;
    return true;
}

/* As in exports that were joined end to end. The first cell may have the second file's byte-order mark. */
static bool repeats_header(const Csv *csv) {
    if (csv->cells.count != csv->header->len)
        return false;
    for (uint32_t i = csv->cells.count; i-- > 1;) {
        const char *cell = csv->cells.items[i].text, *name = csv_column_name(csv, i);
        if (*cell != *name || strcmp(cell, name) != 0)
            return false;
    }
    return g_str_has_suffix(csv->cells.items[0].text, csv_column_name(csv, 0));
}

/* A row whose id is "#7" is no comment. */
static bool is_comment(const Csv *csv) {
    const char *first = csv->cells.items[0].text;
    return *first == '#' && (csv->cells.count != csv->header->len || cells_are_empty(csv, 1));
}

Slice *csv_ragged_row(Csv *csv, bool quoted, uint32_t *count, GError **error) {
    for (Slice line; source_line(csv->source, &line, error);) {
        csv->where = source_where(csv->source);
        if (memchr(line.text, '\0', line.length)) {
            *count = 0;
            return csv->cells.items;
        }
        if (!split_row(csv, line, quoted, error))
            return NULL;
        if (!cells_are_empty(csv, 0) && !is_comment(csv) && !repeats_header(csv)) {
            *count = csv->cells.count;
            return csv->cells.items;
        }
    }
    return NULL;
}

Slice *csv_row(Csv *csv, GError **error) {
    static char nothing[1];
    const uint32_t columns = csv->header->len;
    uint32_t count;
    if (!csv_ragged_row(csv, true, &count, error))
        return NULL;
    if (count == 0) {
        fail_at(error, csv->where, "the line has a NUL byte: the file is damaged, or is not text");
        return NULL;
    }
    while (csv->cells.count < columns && !*csv_column_name(csv, csv->cells.count))
        *vec_add(&csv->cells) = (Slice){nothing, 0};
    if (csv->cells.count >= columns && cells_are_empty(csv, columns))
        return csv->cells.items;
    fail_at(error, csv->where, "the row has %u cell%s, but the header has %u; %s", count,
            count == 1 ? "" : "s", columns,
            count > columns ? "put a cell that holds the separator in double quotes"
                            : "is the file cut off, or is this a note that should be deleted?");
    return NULL;
}

Where csv_where(const Csv *csv) {
    return csv->where;
}

const Notation *csv_notation(const Csv *csv) {
    return &csv->notation;
}

bool csv_is_quoted(const Csv *csv) {
    return csv->header_quoted || *csv->separator != '|';
}
