#include "workloads/swf_rows.h"

#include "workloads/intake.h"

#include <stdio.h>
#include <string.h>

enum {
    SWF_FIELDS = 18,
    BATCH_LINES = 1 << 11,
    BATCH_BYTES = 1 << 20,
    BATCHES = 8,
    LONG_LOG_ROWS = 50000, /* for fewer, a thread costs more than it saves */
};

/* What the comments have said so far. */
typedef struct {
    int64_t max_procs, max_nodes;
    /* The start of the log: on the site's clock, or else in Unix time and its zone. Each may be NEVER. */
    Time local_start, unix_start, zone;
} SwfHeader;

struct SwfScanner {
    Source *source;
    SwfHeader header;
    int64_t rows; /* scanned before the thread began */
    SwfBatch batches[BATCHES], *given;
    GThread *thread;             /* NULL until the log has proved long */
    GAsyncQueue *spent, *filled; /* of batches, to the thread and from it */
};

/* In the file's order. */
static const SwfField fields[SWF_FIELDS] = {
    SWF_ID,     SWF_SUBMIT,      SWF_WAIT,       SWF_RUN_TIME, SWF_PROCS_GIVEN, SWF_UNUSED,
    SWF_UNUSED, SWF_PROCS_ASKED, SWF_TIME_ASKED, SWF_UNUSED,   SWF_STATUS,      SWF_USER,
    SWF_GROUP,  SWF_UNUSED,      SWF_QUEUE,      SWF_UNUSED,   SWF_UNUSED,      SWF_UNUSED};

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool starts_with_fields(const char *at) {
    for (int field = 0; field < SWF_FIELDS; field++) {
        const size_t length = strspn(at, "0123456789.-+eE");
        if (length == 0 || !strchr(" \t\r\n", at[length]))
            return false;
        at += length + strspn(at + length, " \t");
    }
    return true;
}

bool swf_recognise(const char *head) {
    bool headed = false;
    for (const char *at = head + strspn(head, " \t\r\n"); *at; at += strspn(at, " \t\r\n")) {
        const size_t length = strcspn(at, "\r\n");
        if (*at != ';')
            return headed || starts_with_fields(at) ||
                   (strspn(at, "0123456789.-+eE \t") == length && length >= 2 * SWF_FIELDS - 1);
        headed |=
            g_strstr_len(at, (gssize)length, "MaxProcs:") || g_strstr_len(at, (gssize)length, "MaxNodes:");
        at += length;
    }
    return headed;
}

/* What follows the label, if the comment has it; or NULL. */
static const char *header_value(const char *comment, const char *label) {
    comment += strspn(comment, "; \t");
    return g_ascii_strncasecmp(comment, label, strlen(label)) == 0 ? comment + strlen(label) : NULL;
}

/* "Mon Sep 23 14:00:31 CEST 1996", without its zone; or NEVER. */
static Time local_date(const char *text) {
    char month[4], day[3], clock[9], year[5];
    if (sscanf(text, " %*3s %3s %2s %8s %*s %4s", month, day, clock, year) != 4)
        return NEVER;
    g_autofree char *date = g_strjoin(" ", day, month, year, clock, NULL);
    Time epoch;
    return parse_date(date, &epoch) ? epoch : NEVER;
}

static void read_header_start(SwfHeader *header, const char *comment) {
    const char *text;
    if ((text = header_value(comment, "StartTime:")))
        header->local_start = local_date(text);
    if ((text = header_value(comment, "UnixStartTime:"))) {
        const int64_t seconds = g_ascii_strtoll(text, NULL, 10);
        header->unix_start = seconds > 0 && seconds <= UINT32_MAX ? seconds * SECOND : NEVER;
    }
    if ((text = header_value(comment, "TimeZone:")))
        header->zone = g_ascii_strtoll(text, NULL, 10) % (DAY / SECOND) * SECOND;
}

/* Windows are in the site's own time, and so are the dates; NEVER if the header gives none. */
static Time log_start(const SwfHeader *header) {
    return header->local_start != NEVER ? header->local_start : time_after(header->unix_start, header->zone);
}

static bool read_header_count(const char *comment, const char *label, int64_t *count, GError **error) {
    const char *text = header_value(comment, label);
    if (!text)
        return true;
    char *rest;
    const int64_t value = g_ascii_strtoll(text, &rest, 10);
    *count = value > 0 && value <= MAX_SLOTS ? value : 0;
    return !(*rest && strchr(",.'_ ", *rest) && strspn(rest + 1, "0123456789") == 3) ||
           fail(error, STATUS_BAD_INPUT, "%s must be written in plain digits, as 1024 is", label);
}

/* Whole numbers with spaces between them, as nearly every row is. False for any other row. */
static bool scan_usual_row(const char *at, const char *end, SwfRow *row) {
#pragma GCC unroll 18
    for (int field = 0; field < SWF_FIELDS; field++) {
        while (*at == ' ')
            at++;
        const char *from = at;
        uint64_t whole = (uint64_t)-1;
        if (memcmp(at, "-1", 2) == 0) {
            at += 2;
        } else {
            at = fields[field] == SWF_STATUS ? scan_digits(at, &whole) : scan_digits_by_word(at, &whole);
            if ((size_t)(at - from - 1) >= 15)
                return false;
        }
        if (fields[field] != SWF_UNUSED)
            row->milli[fields[field]] = (int64_t)whole * MILLI;
        if (fields[field] == SWF_ID)
            row->id_length = (uint32_t)(at - from);
        if (field < SWF_FIELDS - 1 && *at++ != ' ')
            return false;
    }
    while (*at == ' ')
        at++;
    return at == end;
}

static bool scan_any_row(char *at, const char *end, SwfRow *row, GError **error) {
    int count = 0;
    for (; at < end && *at != ';' && count < SWF_FIELDS; count++) {
        char *from = at;
        at += strcspn(at, " \t");
        if (fields[count] == SWF_ID)
            row->id_length = (uint32_t)(at - from);
        if (at < end && *at)
            *at++ = '\0';
        int64_t unused;
        if (!parse_milli(from, fields[count] == SWF_UNUSED ? &unused : &row->milli[fields[count]]))
            return fail(error, STATUS_BAD_INPUT, "field %d is '%.40s', which is not a number", count + 1,
                        from);
        at += strspn(at, " \t");
    }
    if (count < SWF_FIELDS)
        return fail(error, STATUS_BAD_INPUT, "the row has %d of the %d fields of SWF; is the file cut off?",
                    count, SWF_FIELDS);
    /* Some sites add columns of their own. A whole further row is rather a lost line break. */
    return !starts_with_fields(at) ||
           fail(error, STATUS_BAD_INPUT, "the row has the %d fields of SWF twice; is a line break missing?",
                SWF_FIELDS);
}

static bool read_comment(SwfHeader *header, const char *comment, GError **error) {
    read_header_start(header, comment);
    return read_header_count(comment, "MaxProcs:", &header->max_procs, error) &&
           read_header_count(comment, "MaxNodes:", &header->max_nodes, error);
}

static void batch_add_line(SwfBatch *batch, uint32_t number, const char *at, uint32_t length) {
    const uint32_t from = batch->text.count;
    *vec_add(&batch->lines) = (SwfLine){from, length, number};
    /* A whole word can be loaded from any place in it. */
    vec_reserve(&batch->text, from + length + 1 + (uint32_t)sizeof(uint64_t));
    /* Not memcpy, for the same reason as in workload_add_id. */
    memmove(batch->text.items + from, at, length);
    batch->text.items[from + length] = '\0';
    batch->text.count += length + 1;
}

/* Returns false at the end of the file, and on an error. */
static bool batch_fill(SwfBatch *batch, Source *source, SwfHeader *header) {
    batch->before = source_where(source);
    batch->origin = log_start(header);
    for (uint32_t line = 1; line <= BATCH_LINES && batch->text.count < BATCH_BYTES; line++) {
        Slice text;
        if (!source_line(source, &text, &batch->error))
            return false;
        const char *at = text.text, *end = text.text + text.length;
        while (is_blank(*at))
            at++;
        if (at < end && *at != ';')
            batch_add_line(batch, line, at, (uint32_t)(end - at));
        else if (!read_comment(header, at, &batch->error))
            return fail_locate(&batch->error, source_where(source));
        else if (log_start(header) != batch->origin)
            break;
    }
    return true;
}

ROW_LOOP G_GNUC_NO_INLINE static void batch_read(SwfScanner *scanner, SwfBatch *spent) {
    /* A copy, so as not to write beside what the other thread reads. */
    SwfBatch batch = *spent;
    batch.text.count = batch.lines.count = 0;
    batch.scanned = false;
    batch.last = !batch_fill(&batch, scanner->source, &scanner->header);
    batch.slots = scanner->header.max_procs ? scanner->header.max_procs : scanner->header.max_nodes;
    *spent = batch;
}

ROW_LOOP G_GNUC_NO_INLINE static void batch_scan(SwfBatch *batch) {
    vec_reserve(&batch->rows, batch->lines.count);
    SwfRow *row = batch->rows.items;
    VEC_EACH (line, &batch->lines) {
        char *at = batch->text.items + line->from;
        GError *error = NULL;
        if (!scan_usual_row(at, at + line->length, row) &&
            !scan_any_row(at, at + line->length, row, &error)) {
            fail_locate(&error, (Where){batch->before.file, batch->before.line + line->number});
            g_clear_error(&batch->error); /* that of a later line */
            batch->error = error;
            batch->last = true;
            break;
        }
        at[row++->id_length] = '\0';
    }
    batch->rows.count = (uint32_t)(row - batch->rows.items);
    batch->scanned = true;
}

/* ---- Scanning ahead ---- */

/* Ends with the file, or when it is handed the scanner in place of a batch. A batch that the other thread is
 * about to wait for is left for it to scan. */
static void *scan_ahead(void *context) {
    SwfScanner *scanner = context;
    for (bool last = false; !last;) {
        void *batch = g_async_queue_pop(scanner->spent);
        if (batch == scanner)
            break;
        batch_read(scanner, batch);
        if (g_async_queue_length(scanner->filled) > 0)
            batch_scan(batch);
        last = ((const SwfBatch *)batch)->last;
        g_async_queue_push(scanner->filled, batch);
    }
    return NULL;
}

SwfScanner *swf_scanner_new(Source *source) {
    SwfScanner *scanner = g_new(SwfScanner, 1);
    *scanner = (SwfScanner){source,
                            {.local_start = NEVER, .unix_start = NEVER},
                            .given = scanner->batches,
                            .spent = g_async_queue_new(),
                            .filled = g_async_queue_new()};
    for (int i = 1; i < BATCHES; i++)
        g_async_queue_push(scanner->spent, &scanner->batches[i]);
    return scanner;
}

void swf_scanner_free(SwfScanner *scanner) {
    g_async_queue_push_front(scanner->spent, scanner);
    if (scanner->thread)
        g_thread_join(scanner->thread);
    for (SwfBatch *batch = scanner->batches; batch < scanner->batches + BATCHES; batch++) {
        g_free(batch->rows.items);
        g_free(batch->lines.items);
        g_free(batch->text.items);
        g_clear_error(&batch->error);
    }
    g_async_queue_unref(scanner->spent);
    g_async_queue_unref(scanner->filled);
    g_free(scanner);
}

SwfBatch *swf_scanner_next(SwfScanner *scanner) {
    if (!scanner->thread && scanner->rows >= LONG_LOG_ROWS)
        scanner->thread = g_thread_try_new("background", scan_ahead, scanner, NULL);
    if (scanner->thread) {
        g_async_queue_push(scanner->spent, scanner->given);
        scanner->given = g_async_queue_pop(scanner->filled);
    } else {
        batch_read(scanner, scanner->given);
        scanner->rows += scanner->given->lines.count;
    }
    if (!scanner->given->scanned)
        batch_scan(scanner->given);
    return scanner->given;
}
