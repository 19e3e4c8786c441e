/* The Standard Workload Format of the Parallel Workloads Archive, in which -1 stands for unknown. */
#include "workloads/format.h"
#include "workloads/swf_rows.h"

enum {
    CACHED_NAMES = 4096
};

typedef struct {
    Intake *intake;
    int64_t whole_job;          /* the id of the last row that was not a part of a job */
    NameId names[CACHED_NAMES]; /* of the small numbers by which users, groups and queues go */
} SwfReader;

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

static bool add_row(SwfReader *reader, const int64_t *milli, Slice id, Time origin, Where where,
                    GError **error) {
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
    record.id = id;
    record_set(&record, FIELD_ID, 0);
    const Time arrival = submit + (origin == NEVER ? 0 : origin);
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

ROW_LOOP static bool add_batch(SwfReader *reader, const SwfBatch *batch, GError **error) {
    const SwfLine *line = batch->lines.items;
    VEC_EACH (row, &batch->rows) {
        const Slice id = {batch->text.items + line->from, row->id_length};
        const Where where = {batch->before.file, batch->before.line + line++->number};
        if (!add_row(reader, row->milli, id, batch->origin, where, error))
            return false;
    }
    return true;
}

static bool swf_read(Intake *intake, Source *source, GError **error) {
    SwfReader reader = {.intake = intake, .whole_job = -1};
    g_autoptr(SwfScanner) scanner = swf_scanner_new(source);
    SwfBatch *batch;
    do {
        batch = swf_scanner_next(scanner);
        if (!add_batch(&reader, batch, error))
            return false;
    } while (!batch->last);
    if (batch->error) {
        g_propagate_error(error, g_steal_pointer(&batch->error));
        return false;
    }
    intake->workload->max_procs = MAX(intake->workload->max_procs, batch->slots);
    return true;
}

const Format format_swf = {.name = "swf", .recognise_text = swf_recognise, .read_text = swf_read};
