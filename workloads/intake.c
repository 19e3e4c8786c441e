#include "workloads/intake.h"
#include "core/base/memory_cap.h"

#include <string.h>

enum {
    DAMAGE_REPORTS = 10,
};

const Node *node_given(const Node *map, const char *key) {
    const Node *node = node_get(map, key);
    return node_is_null(node) ? NULL : node;
}

static bool read_ignore(Intake *intake, const Node *list, GError **error) {
    const uint32_t count = !list ? 0 : list->kind == NODE_LIST ? list->count : 1;
    for (uint32_t i = 0; i < count; i++) {
        const Node *item = list->kind == NODE_LIST ? list->items[i] : list;
        Field field;
        if (!item->text)
            return fail_at(error, item->where, "ignore must be a list of job fields, such as [gpu_model]");
        if (!field_find(item->text, item->where, &field, error))
            return false;
        intake->ignored |= FIELD_BIT(field);
    }
    return true;
}

static bool read_columns(Intake *intake, const Node *map, GError **error) {
    static const char wanted[] = "columns must give the file's name for each field, such as {gpus: num_gpu}";
    if (map && map->kind != NODE_MAP)
        return fail_at(error, map->where, "%s", wanted);
    for (uint32_t i = 0; map && i < map->count; i++) {
        const Node *item = map->items[i];
        Field field;
        if (!field_find(item->key, item->where, &field, error))
            return false;
        if (!item->text || !*item->text)
            return fail_at(error, item->where, "%s", wanted);
        intake->columns[field] = item;
    }
    return true;
}

/* The unit of one instant is that of all which are given none. */
static bool read_units(Intake *intake, const Node *map, GError **error) {
    if (map && map->kind != NODE_MAP)
        return fail_at(error, map->where, "units must give a unit for each field, such as {duration: min}");
    for (uint32_t i = 0; map && i < map->count; i++) {
        Field field;
        if (!field_find(map->items[i]->key, map->items[i]->where, &field, error) ||
            !(intake->units[field] = unit_read(map->items[i], field, error)))
            return false;
        intake->first_unit = map->items[0];
        for (FieldSet left = FIELD_BIT(field) & INSTANT_FIELDS ? INSTANT_FIELDS : 0; left; left &= left - 1)
            if (!intake->units[field_first(left)])
                intake->units[field_first(left)] = intake->units[field];
    }
    return true;
}

static bool read_defaults(Intake *intake, const Node *map, GError **error) {
    if (map && !record_parse_map(&intake->defaults, map, intake->workload->names, error))
        return false;
    if (map && intake->defaults.given & (FIELD_BIT(FIELD_ID) | FIELD_BIT(FIELD_END)))
        return fail_at(error, map->where, "id and end can have no default");
    return true;
}

bool intake_init(Intake *intake, const Node *section, bool every_row, GError **error) {
    *intake = (Intake){.workload = workload_new(),
                       .every_row = every_row,
                       .stated_origin = NEVER,
                       .most_jobs = limit_of_jobs(),
                       .most_id_bytes = limit_of_id_bytes(),
                       .repeats = repeats_new()};
    return read_ignore(intake, node_given(section, "ignore"), error) &&
           read_columns(intake, node_given(section, "columns"), error) &&
           read_units(intake, node_given(section, "units"), error) &&
           read_defaults(intake, node_given(section, "defaults"), error);
}

void intake_clear(Intake *intake) {
    workload_free(intake->workload);
    repeats_free(intake->repeats);
    g_free(intake->open_ended.items);
}

void intake_begin_file(Intake *intake, bool is_log) {
    intake->is_log = is_log;
    intake->file_first_job = intake->workload->jobs.count;
    intake->file_latest = -NEVER;
}

/* Files that do not say when they were exported are taken to end with their last event. */
void intake_end_file(Intake *intake) {
    VEC_EACH (open, &intake->open_ended) {
        Job *job = &intake->workload->jobs.items[open->job];
        if (workload_details(intake->workload, job)->flags & JOB_CENSORED ||
            intake->ignored & FIELD_BIT(FIELD_OUTCOME))
            job->duration = MAX(job->duration, intake->file_latest - open->start);
    }
    intake->open_ended.count = 0;
}

void intake_skip(Intake *intake, const char *reason) {
    intake->rows++;
    workload_skip(intake->workload, reason);
}

void intake_skip_damaged(Intake *intake, Where where, const char *cause) {
    intake_skip(intake, "damaged record");
    if (++intake->damaged <= DAMAGE_REPORTS) {
        g_autofree char *text = g_utf8_make_valid(cause, -1);
        warnings_add(&intake->workload->warnings, "%s:%" G_GINT64_FORMAT ": skipped a damaged record: %s",
                     where.file, where.line, text);
    }
}

/* A job keeps its own kind of request, plain or LSF, whatever the defaults are. */
static void apply_defaults(const Record *defaults, Record *record) {
    FieldSet wanted = defaults->given & ~record->given;
    if (record->given & PLAIN_FIELDS)
        wanted &= ~FIELD_BIT(FIELD_BSUB);
    else if (record_has(record, FIELD_BSUB))
        wanted &= ~PLAIN_FIELDS;
    record->dates = (record->dates & ~wanted) | (defaults->dates & wanted);
    for (; wanted; wanted &= wanted - 1) {
        const Field field = field_first(wanted);
        record_set(record, field, defaults->values[field]);
    }
}

static bool check_dates(Intake *intake, const Record *record, Where where, GError **error) {
    const FieldSet instants = record->given & INSTANT_FIELDS, dates = record->dates & instants;
    if (!intake->timed && instants) {
        intake->timed = true;
        intake->workload->dated = dates != 0;
    }
    const FieldSet odd = intake->workload->dated ? instants & ~dates : dates;
    return !odd || fail_at(error, where, "%s is %s; write all times as dates, or all as seconds",
                           job_fields[field_first(odd)].name,
                           intake->workload->dated ? "in seconds, but other times are dates"
                                                   : "a date, but other times are in seconds");
}

static bool check_record(Intake *intake, const Record *record, Where where, GError **error) {
    const FieldSet missing = (FIELD_BIT(FIELD_SUBMIT) | FIELD_BIT(FIELD_DURATION)) & ~record->given;
    if (missing && !intake->every_row)
        return fail_at(error, where, "the job has no %s", job_fields[field_first(missing)].name);
    if (record_has(record, FIELD_BSUB) && record->given & PLAIN_FIELDS)
        return fail_at(error, where,
                       "the job has both bsub and %s; give an LSF request or a plain one, not both",
                       job_fields[field_first(record->given & PLAIN_FIELDS)].name);
    if (!check_dates(intake, record, where, error))
        return false;
    if (record_get(record, FIELD_START) < record_get(record, FIELD_SUBMIT))
        return fail_at(error, where, "start is before submit; correct it, or set workload.ignore to [start]");
    if (intake->workload->jobs.count >= intake->most_jobs ||
        intake->workload->ids.count >= intake->most_id_bytes)
        return fail_at(error, where, "the workload is past the limit of %s jobs, or of %s of ids",
                       format_count(intake->most_jobs).text, format_size(intake->most_id_bytes >> 20).text);
    return true;
}

/* Whether an earlier record has made a job of this same run. A log may have caught the run unfinished: then
 * the later record completes it. Within one file that is no log, equal rows are two jobs. */
G_GNUC_NO_INLINE static bool merge_repeat(Intake *intake, Record *record, Time start) {
    const Time duration = record_get(record, FIELD_DURATION);
    const RunKey key = {record_get(record, FIELD_SUBMIT), start, record_get(record, FIELD_USER),
                        intake->is_log ? 0 : duration};
    const uint32_t next = intake->workload->jobs.count;
    Slice own_id = record->id;
    const uint32_t first = repeats_note(intake->repeats, &own_id, &key, next);
    if (intake->is_log)
        record->id = own_id;
    if (first == next || (!intake->is_log && first >= intake->file_first_job))
        return false;
    Job *earlier = &intake->workload->jobs.items[first];
    const uint8_t flags = (uint8_t)record_get(record, FIELD_OUTCOME);
    JobDetails details = *workload_details(intake->workload, earlier);
    if (details.flags & JOB_CENSORED && (!(flags & JOB_CENSORED) || duration > earlier->duration)) {
        earlier->duration = duration;
        earlier->limit = record_get(record, FIELD_LIMIT);
        details.flags = flags;
        earlier->details = workload_add_details(intake->workload, &details);
        intake->workload->has_preempted |= flags == JOB_PREEMPTED;
        record_store_accounting(record, intake->workload, first);
    }
    return true;
}

/* An end stands in for a duration, and is kept only where it says more: the job was suspended for a while. */
G_GNUC_NO_INLINE static bool read_end(const Intake *intake, Record *record, Where where, GError **error) {
    const Time start = record_get(record, FIELD_START), end = record_get(record, FIELD_END);
    if (start != NEVER && !record_has(record, FIELD_DURATION)) {
        if (end < start)
            return fail_at(error, where, "end is before start");
        record_set(record, FIELD_DURATION, end - start);
    }
    if (end <= time_after(start, record_get(record, FIELD_DURATION)) ||
        intake->ignored & FIELD_BIT(FIELD_START))
        record_drop(record, FIELD_BIT(FIELD_END));
    return true;
}

/* The row's number, written at the end of `space`. format_milli would be a fifth of the cost of drawing a
 * job. */
static Slice row_id(int64_t row, Text *space) {
    char *const end = space->text + sizeof space->text - sizeof(uint64_t), *at = end;
    memset(end, 0, sizeof(uint64_t));
    for (uint64_t left = (uint64_t)row; left > 0; left /= 10)
        *--at = (char)('0' + left % 10);
    return (Slice){at, (size_t)(end - at)};
}

static bool add_record(Intake *intake, Record *record, Where where, GError **error) {
    const Time start = record_get(record, FIELD_START);
    if (record_has(record, FIELD_END) && !read_end(intake, record, where, error))
        return false;
    record_drop(record, intake->ignored);
    if (intake->defaults.given)
        apply_defaults(&intake->defaults, record);
    if (!check_record(intake, record, where, error))
        return false;

    const bool may_repeat = record_has(record, FIELD_ID) && (intake->is_log || intake->several_files);
    if (may_repeat && merge_repeat(intake, record, start)) {
        intake_skip(intake, "repeats an earlier record");
        return true;
    }
    Text row;
    intake->rows++;
    if (!record_has(record, FIELD_ID))
        record->id = row_id(intake->rows, &row);
    record_to_job(record, intake->workload);
    return true;
}

/* Logs in local time can show a start before its submission, on the night that the clocks go back. */
G_GNUC_NO_INLINE static bool add_with_start_moved(Intake *intake, Record *record, Where where,
                                                  GError **error) {
    Workload *workload = intake->workload;
    const uint32_t job = workload->jobs.count;
    if (record_has(record, FIELD_END) && !read_end(intake, record, where, error))
        return false;
    record->values[FIELD_START] = record->values[FIELD_SUBMIT];
    if (!add_record(intake, record, where, error))
        return false;
    if (workload->jobs.count > job && workload->jobs.items[job].start != NEVER) {
        JobAccounting accounting = *workload_accounting(workload, &workload->jobs.items[job]);
        accounting.start_moved = true;
        workload_set_accounting(workload, job, &accounting);
    }
    return true;
}

static bool starts_too_soon(const Record *record) {
    return record_get(record, FIELD_START) < record_get(record, FIELD_SUBMIT);
}

bool intake_add(Intake *intake, Record *record, Where where, GError **error) {
    return intake->moves_starts && starts_too_soon(record)
               ? add_with_start_moved(intake, record, where, error)
               : add_record(intake, record, where, error);
}

bool intake_add_recorded(Intake *intake, Record *record, Where where, GError **error) {
    int64_t *values = record->values;
    const bool started = record_has(record, FIELD_START), ended = record_has(record, FIELD_END);
    const bool running = record_get(record, FIELD_OUTCOME) == JOB_CENSORED;
    record_drop_uneven_hosts(record);
    if (record_has(record, FIELD_SUBMIT))
        intake->file_latest = MAX(intake->file_latest, values[FIELD_SUBMIT]);
    if (started && ended && values[FIELD_END] >= values[FIELD_START])
        record_offer(record, FIELD_DURATION, values[FIELD_END] - values[FIELD_START]);
    const bool open_ended = started && running && !ended && !record_has(record, FIELD_DURATION);
    if (open_ended)
        record_set(record, FIELD_DURATION, 0);

    const char *fault = !started                            ? "never started"
                        : !record_has(record, FIELD_SUBMIT) ? "no submit time"
                        : !record_has(record, FIELD_DURATION)
                            ? (ended ? "ends before it starts" : "no end time")
                            : NULL;
    if (fault && !intake->every_row) {
        intake_skip(intake, fault);
        return true;
    }
    if (fault) {
        record_drop(record, FIELD_BIT(FIELD_END));
        return intake_add(intake, record, where, error);
    }
    if (intake->is_log && ended && !running)
        intake->workload->complete_from = MIN(intake->workload->complete_from, values[FIELD_END]);

    const Time start = MAX(values[FIELD_START], values[FIELD_SUBMIT]);
    intake->file_latest = MAX(intake->file_latest, start + values[FIELD_DURATION]);
    if (record_get(record, FIELD_BEGIN) <= values[FIELD_SUBMIT])
        record_drop(record, FIELD_BIT(FIELD_BEGIN));
    const uint32_t index = intake->workload->jobs.count;
    if (starts_too_soon(record) ? !add_with_start_moved(intake, record, where, error)
                                : !add_record(intake, record, where, error))
        return false;
    if (open_ended && intake->workload->jobs.count > index)
        *vec_add(&intake->open_ended) = (OpenEnded){index, start};
    return true;
}

static void count_from_origin(Workload *workload, Time stated) {
    workload->origin = stated;
    VEC_EACH (job, &workload->jobs)
        workload->origin = MIN(workload->origin, job->submit);
    VEC_EACH (job, &workload->jobs) {
        job->submit -= workload->origin;
        if (job->start != NEVER)
            job->start -= workload->origin;
    }
    VEC_EACH (accounting, &workload->accounting)
        if (accounting->end != NEVER)
            accounting->end -= workload->origin;
    if (workload->complete_from != NEVER)
        workload->complete_from = MAX(workload->complete_from - workload->origin, 0);
    VEC_EACH (details, &workload->details)
        details->begin = details->begin ? MAX(details->begin - workload->origin, 0) : 0;
}

/* Unix times keep their values, and get their true days of the week. */
static bool counts_from_1970(const Workload *workload) {
    static const Time year_1995 = 788918400 * SECOND, year_2100 = 4102444800 * SECOND;
    VEC_EACH (job, &workload->jobs)
        if (job->submit < year_1995 || job->submit >= year_2100)
            return false;
    return true;
}

static void fail_for_no_job(const Workload *workload, Where where, GError **error) {
    g_autoptr(GString) why = g_string_new(NULL);
    VEC_EACH (skipped, &workload->skipped)
        g_string_append_printf(why, "; %s skipped: %s", format_count(skipped->count).text, skipped->reason);
    for (size_t i = 0; i < workload->warnings.count; i++)
        g_string_append_printf(why, "\n%s", workload->warnings.items[i]);
    fail_at(error, where, "the workload has no usable job%s", why->str);
}

Workload *intake_finish(Intake *intake, Where where, GError **error) {
    Workload *workload = intake->workload;
    if (intake->damaged > DAMAGE_REPORTS)
        warnings_add(&workload->warnings, "%s more damaged records were skipped",
                     format_count(intake->damaged - DAMAGE_REPORTS).text);
    if (workload->jobs.count == 0) {
        fail_for_no_job(workload, where, error);
        return NULL;
    }
    if (workload->dated)
        count_from_origin(workload, intake->stated_origin);
    else if (!workload->generated && counts_from_1970(workload))
        workload->dated = true;
    return g_steal_pointer(&intake->workload);
}
