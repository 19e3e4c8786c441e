/* The Standard Workload Format of the Parallel Workloads Archive: eighteen numbers a row, -1 for unknown. */
#include "workloads/format.h"

#include <stdio.h>
#include <string.h>

typedef enum {
    SWF_ID,
    SWF_SUBMIT,
    SWF_WAIT,
    SWF_RUN_TIME,
    SWF_PROCS_GIVEN,
    SWF_PROCS_ASKED = 7,
    SWF_TIME_ASKED,
    SWF_STATUS = 10,
    SWF_USER,
    SWF_GROUP,
    SWF_QUEUE = 14,
    SWF_FIELDS = 18,
} SwfField;

enum {
    CACHED_NAMES = 4096
};

typedef struct {
    Intake *intake;
    int64_t max_procs, max_nodes;
    /* The header's start of the log: on the site's clock, or else in Unix time and its zone. Each may be
     * NEVER. */
    Time local_start, unix_start, zone;
    int64_t whole_job;          /* the id of the last row that was not a part of a job */
    NameId names[CACHED_NAMES]; /* of the small numbers by which users, groups and queues go */
} SwfReader;

typedef struct {
    int64_t milli[SWF_FIELDS];
    Slice id;
} SwfRow;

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

static bool swf_recognise(const char *head) {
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

static void read_header_start(SwfReader *reader, const char *comment) {
    const char *text;
    if ((text = header_value(comment, "StartTime:")))
        reader->local_start = local_date(text);
    if ((text = header_value(comment, "UnixStartTime:"))) {
        const int64_t seconds = g_ascii_strtoll(text, NULL, 10);
        reader->unix_start = seconds > 0 && seconds <= UINT32_MAX ? seconds * SECOND : NEVER;
    }
    if ((text = header_value(comment, "TimeZone:")))
        reader->zone = g_ascii_strtoll(text, NULL, 10) % (DAY / SECOND) * SECOND;
}

/* Windows are in the site's own time, and so are the dates; NEVER if the header gives none. */
static Time log_start(const SwfReader *reader) {
    return reader->local_start != NEVER ? reader->local_start : time_after(reader->unix_start, reader->zone);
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
            at = field == SWF_STATUS ? scan_digits(at, &whole) : scan_digits_by_word(at, &whole);
            if ((size_t)(at - from - 1) >= 15)
                return false;
        }
        row->milli[field] = (int64_t)whole * MILLI;
        if (field == SWF_ID)
            row->id.length = (size_t)(at - from);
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
        if (count == SWF_ID)
            row->id.length = (size_t)(at - from);
        if (at < end && *at)
            *at++ = '\0';
        if (!parse_milli(from, &row->milli[count]))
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

static void set_name(SwfReader *reader, Record *record, Field field, int64_t milli) {
    if (milli < 0)
        return;
    const int64_t number = (int64_t)((uint64_t)milli / MILLI);
    NameId spare = NO_NAME, *name = number < CACHED_NAMES ? &reader->names[number] : &spare;
    if (*name == NO_NAME)
        *name = names_intern_text(reader->intake->workload->names, format_milli(number * MILLI).text);
    record_set(record, field, *name);
}

/* Why the row is no job, or NULL. */
static const char *skip_reason(SwfReader *reader, const int64_t *milli, int64_t procs) {
    const bool part = milli[SWF_STATUS] >= 2 * MILLI && milli[SWF_STATUS] <= 4 * MILLI;
    if (part && milli[SWF_ID] == reader->whole_job)
        return "part of a job that has a row of its own";
    if (!part)
        reader->whole_job = milli[SWF_ID];
    if (milli[SWF_RUN_TIME] <= 0 && !reader->intake->every_row)
        return "no run time";
    if (procs <= 0)
        return "no processors";
    return milli[SWF_SUBMIT] == -MILLI && !reader->intake->every_row ? "no submit time" : NULL;
}

static bool add_row(SwfReader *reader, const SwfRow *row, Where where, GError **error) {
    const int64_t *milli = row->milli;
    const int64_t procs = milli[milli[SWF_PROCS_ASKED] > 0 ? SWF_PROCS_ASKED : SWF_PROCS_GIVEN];
    const char *reason = skip_reason(reader, milli, procs);
    if (reason) {
        intake_skip(reader->intake, reason);
        return true;
    }
    const Time submit = milli[SWF_SUBMIT] == -MILLI ? 0 : milli[SWF_SUBMIT];
    if (submit < 0)
        return fail_at(error, where, "the submit time is negative");
    if (submit + MAX(milli[SWF_WAIT], 0) > TIME_MAX ||
        MAX(milli[SWF_RUN_TIME], milli[SWF_TIME_ASKED]) > TIME_MAX)
        return fail_at(error, where, "a time is past the limit of %d years", MAX_YEARS);
    if (procs > MAX_SLOTS * MILLI)
        return fail_at(error, where, "the job is past the limit of %s processors",
                       format_count(MAX_SLOTS).text);

    Record record;
    record_clear(&record);
    record.id = row->id;
    record_set(&record, FIELD_ID, 0);
    const Time origin = log_start(reader), arrival = submit + (origin == NEVER ? 0 : origin);
    record.dates = origin == NEVER ? 0 : INSTANT_FIELDS;
    reader->intake->stated_origin = MIN(reader->intake->stated_origin, origin);
    record_set(&record, FIELD_SUBMIT, arrival);
    record_set(&record, FIELD_DURATION, MAX(milli[SWF_RUN_TIME], 0));
    record_set(&record, FIELD_CPUS, procs);
    if (milli[SWF_TIME_ASKED] > 0)
        record_set(&record, FIELD_LIMIT, milli[SWF_TIME_ASKED]);
    if (milli[SWF_WAIT] >= 0)
        record_set(&record, FIELD_START, arrival + milli[SWF_WAIT]);
    set_name(reader, &record, FIELD_USER, milli[SWF_USER]);
    set_name(reader, &record, FIELD_PROJECT, milli[SWF_GROUP]);
    set_name(reader, &record, FIELD_QUEUE, milli[SWF_QUEUE]);
    return intake_add(reader->intake, &record, where, error);
}

ROW_LOOP static bool swf_read(Intake *intake, Source *source, GError **error) {
    SwfReader reader = {.intake = intake, .local_start = NEVER, .unix_start = NEVER, .whole_job = -1};
    SwfRow row = {0};
    for (Slice line; source_line(source, &line, error);) {
        char *at = line.text;
        const char *end = line.text + line.length;
        while (is_blank(*at))
            at++;
        row.id.text = at;
        if (at == end || *at == ';') {
            read_header_start(&reader, at);
            if (!read_header_count(at, "MaxProcs:", &reader.max_procs, error) ||
                !read_header_count(at, "MaxNodes:", &reader.max_nodes, error))
                return fail_locate(error, source_where(source));
        } else if (!scan_usual_row(at, end, &row) && !scan_any_row(at, end, &row, error)) {
            return fail_locate(error, source_where(source));
        } else if (!add_row(&reader, &row, source_where(source), error)) {
            return false;
        }
    }
    const int64_t size = reader.max_procs ? reader.max_procs : reader.max_nodes;
    intake->workload->max_procs = MAX(intake->workload->max_procs, size);
    return !*error;
}

const Format format_swf = {.name = "swf", .recognise_text = swf_recognise, .read_text = swf_read};
