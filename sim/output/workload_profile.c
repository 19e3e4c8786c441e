#include "sim/output/workload_profile.h"

#include "core/base/parse.h"
#include "sim/observe/distribution.h"
#include "sim/output/print.h"
#include "workloads/demand.h"

#include <math.h>
#include <stdlib.h>

enum {
    LISTED_NAMES = 5,
    SIZE_BANDS = 42, /* a share, then 1, 2, 3-4, 5-8, ... */
};

typedef struct {
    const Workload *workload;
    const RequestSize *sizes;
    bool by_gpus; /* work is GPU time, and not slot time */
    Integral work;
} Subject;

typedef struct {
    NameId name;
    int64_t jobs;
    Integral work;
} Portion;

/* As recorded: unlike job_work, it is not cut to the job's limit. */
static Integral recorded_work(const Job *job, const RequestSize *sizes, bool gpus) {
    return (Integral)(gpus ? sizes[job->request].gpu_milli : sizes[job->request].slot_milli) * job->duration;
}

static double work_seconds(Integral work) {
    return (double)work / (double)(MILLI * SECOND);
}

static json_t *portion_json(const Subject *subject, const char *key, const char *label,
                            const Portion *portion) {
    return json_pack("{s:o, s:I, s:o}", key, json_text(label), "jobs", (json_int_t)portion->jobs,
                     "work_share", json_figure((double)portion->work / (double)subject->work));
}

static void portion_add(const Subject *subject, Portion *portion, const Job *job) {
    portion->jobs++;
    portion->work += recorded_work(job, subject->sizes, subject->by_gpus);
}

static int most_work_first(const void *left, const void *right) {
    const Portion *a = left, *b = right;
    if (a->work != b->work)
        return a->work > b->work ? -1 : 1;
    return a->name < b->name ? -1 : a->name > b->name;
}

static json_t *names_json(const Subject *subject, bool queues) {
    const uint32_t count = names_count(subject->workload->names);
    g_autofree Portion *portions = g_new0(Portion, count);
    VEC_EACH (job, &subject->workload->jobs) {
        const NameId name = queues ? job->queue : job->user;
        portions[name].name = name;
        portion_add(subject, &portions[name], job);
    }
    uint32_t used = 0;
    for (NameId name = NO_NAME + 1; name < count; name++)
        if (portions[name].jobs > 0)
            portions[used++] = portions[name];
    qsort(portions, used, sizeof *portions, most_work_first);
    json_t *largest = json_array();
    for (uint32_t i = 0; i < MIN(used, LISTED_NAMES); i++)
        json_array_append_new(largest, portion_json(subject, "name",
                                                    names_text(subject->workload->names, portions[i].name),
                                                    &portions[i]));
    return json_pack("{s:I, s:o}", "count", (json_int_t)used, "largest", largest);
}

static json_t *sizes_json(const Subject *subject) {
    Portion none = {0}, bands[SIZE_BANDS] = {0};
    VEC_EACH (job, &subject->workload->jobs) {
        const RequestSize *size = &subject->sizes[job->request];
        const int64_t milli = subject->by_gpus ? size->gpu_milli : size->slot_milli;
        const guint band = milli < MILLI    ? 0
                           : milli == MILLI ? 1
                                            : 1 + g_bit_storage((gulong)((milli - 1) / MILLI));
        portion_add(subject, milli ? &bands[MIN(band, SIZE_BANDS - 1)] : &none, job);
    }
    json_t *list = json_array();
    if (none.jobs > 0)
        json_array_append_new(list, portion_json(subject, "size", "0", &none));
    for (int band = 0; band < SIZE_BANDS; band++) {
        const int64_t most = (INT64_C(1) << band) / 2;
        g_autofree char *label =
            band == 0   ? g_strdup("<1")
            : band <= 2 ? g_strdup_printf("%d", band)
                        : g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, most / 2 + 1, most);
        if (bands[band].jobs > 0)
            json_array_append_new(list, portion_json(subject, "size", label, &bands[band]));
    }
    return list;
}

/* Of durations, or of recorded waits; null if there are none. */
static json_t *spans_json(const Workload *workload, bool waits) {
    g_autofree double *values = big_array_new(workload->jobs.count, sizeof *values);
    Sample sample = {.above = values};
    VEC_EACH (job, &workload->jobs)
        if (!waits || job->start != NEVER)
            sample_add(&sample, (double)(waits ? job->start - job->submit : job->duration));
    return sample.count ? sample_json(sample, SECOND) : json_null();
}

static json_t *date_json(const Workload *workload, Time time) {
    return workload->dated ? json_string(format_date(workload->origin + time).text) : json_null();
}

json_t *workload_profile(const Workload *workload) {
    g_autofree RequestSize *sizes = request_sizes(workload);
    Integral gpu_work = 0, slot_work = 0;
    Time first = NEVER, last = 0;
    json_int_t gpu_jobs = 0, censored = 0, timed_out = 0;
    VEC_EACH (job, &workload->jobs) {
        first = MIN(first, job->submit);
        last = MAX(last, job->submit);
        gpu_work += recorded_work(job, sizes, true);
        slot_work += recorded_work(job, sizes, false);
        gpu_jobs += sizes[job->request].gpu_milli > 0;
        censored += (job->flags & JOB_CENSORED) != 0;
        timed_out += (job->flags & JOB_TIMED_OUT) != 0;
    }
    const Subject subject = {workload, sizes, gpu_jobs > 0, gpu_jobs ? gpu_work : slot_work};
    const double period = time_seconds(last - first);

    json_t *profile =
        json_pack("{s:i, s:s, s:I, s:I, s:{}, s:I, s:I, s:I}", "schema", 1, "format", workload->format,
                  "jobs", (json_int_t)workload->jobs.count, "skipped", (json_int_t)workload_skipped(workload),
                  "reasons", "censored", censored, "timed_out", timed_out, "gpu_jobs", gpu_jobs);
    VEC_EACH (skipped, &workload->skipped)
        json_put(json_object_get(profile, "reasons"), skipped->reason, json_integer(skipped->count));
    json_put(profile, "gpu_seconds", json_figure(work_seconds(gpu_work)));
    json_put(profile, "slot_seconds", json_figure(work_seconds(slot_work)));
    json_put(profile, "period",
             json_pack("{s:o, s:o, s:o, s:o}", "from_s", json_seconds(first), "to_s", json_seconds(last),
                       "from", date_json(workload, first), "to", date_json(workload, last)));
    json_put(profile, "offered",
             json_pack("{s:o, s:o}", "gpus", json_figure(work_seconds(gpu_work) / period), "slots",
                       json_figure(work_seconds(slot_work) / period)));
    json_put(profile, "max_procs", workload->max_procs ? json_integer(workload->max_procs) : json_null());
    json_put(profile, "duration_s", spans_json(workload, false));
    json_put(profile, "recorded_wait_s", spans_json(workload, true));
    json_put(profile, "sizes", sizes_json(&subject));
    json_put(profile, "users", names_json(&subject, false));
    json_put(profile, "queues", names_json(&subject, true));
    json_put(profile, "warnings", json_warnings(&workload->warnings));
    return profile;
}

static Text count_at(const json_t *value, const char *path) {
    return format_count(llround(summary_figure(value, path)));
}

static Text span_at(const json_t *value, const char *path) {
    return format_span(llround(summary_figure(value, path) * SECOND));
}

static const char *text_at(const json_t *value, const char *path) {
    return json_string_value(summary_get(value, path));
}

static void print_label(const char *label) {
    print_text("  %-14s ", label);
}

static void print_rows(const json_t *profile) {
    print_label("Jobs");
    print_text("%s, of which %s with GPUs", count_at(profile, "jobs").text,
               count_at(profile, "gpu_jobs").text);
    if (summary_figure(profile, "timed_out") > 0)
        print_text(", %s timed out", count_at(profile, "timed_out").text);
    if (summary_figure(profile, "censored") > 0)
        print_text(", %s still running at export", count_at(profile, "censored").text);
    print_text("\n");
    const char *reason, *label = "Skipped";
    json_t *count;
    json_object_foreach(json_object_get(profile, "reasons"), reason, count) {
        print_label(label);
        print_text("%s: %s\n", format_count(json_integer_value(count)).text, reason);
        label = "";
    }
}

static void print_load(const json_t *profile, bool by_gpus) {
    const double period = summary_figure(profile, "period.to_s") - summary_figure(profile, "period.from_s");
    print_label("Arrivals");
    print_text("over %s", format_span(llround(period * SECOND)).text);
    if (text_at(profile, "period.from"))
        print_text(", from %s to %s", text_at(profile, "period.from"), text_at(profile, "period.to"));
    print_text("\n");

    const double hours = summary_figure(profile, by_gpus ? "gpu_seconds" : "slot_seconds") / 3600;
    const double offered = summary_figure(profile, by_gpus ? "offered.gpus" : "offered.slots");
    const double machine = summary_figure(profile, "max_procs");
    const char *unit = by_gpus ? "GPU" : "slot";
    print_label("Offered load");
    if (hours < 100)
        print_text("%.1f %s-hours", hours, unit);
    else
        print_text("%s %s-hours", format_count(llround(fmin(hours, 1e18))).text, unit);
    if (!isnan(offered))
        print_text(", or %.1f %ss busy over that time", offered, unit);
    if (!by_gpus && !isnan(offered / machine))
        print_text(" (%.0f%% of %s)", 100 * offered / machine, count_at(profile, "max_procs").text);
    print_text("\n");
}

static void print_spans(const char *label, const json_t *spans) {
    if (json_is_null(spans))
        return;
    print_label(label);
    print_text("median %s, mean %s, p95 %s, longest %s\n", span_at(spans, "p50").text,
               span_at(spans, "mean").text, span_at(spans, "p95").text, span_at(spans, "max").text);
}

static void print_portions(const char *heading, const char *key, const json_t *list, bool by_gpus) {
    if (json_array_size(list) == 0)
        return;
    g_autoptr(Table) table = table_new("lrr");
    table_cell(table, "%s", heading);
    table_cell(table, "Jobs");
    table_cell(table, "Of %s time", by_gpus ? "GPU" : "slot");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *portion = json_array_get(list, i);
        const double share = summary_figure(portion, "work_share");
        table_cell(table, "%s", text_at(portion, key));
        table_cell(table, "%s", count_at(portion, "jobs").text);
        table_cell(table, "%.1f%%", isnan(share) ? 0 : 100 * share);
    }
    print_text("\n");
    table_print(table, 2);
}

static void print_names(const char *kind, const json_t *names, bool by_gpus) {
    g_autofree char *heading =
        summary_figure(names, "count") > LISTED_NAMES
            ? g_strdup_printf("%s (%d of %s)", kind, LISTED_NAMES, count_at(names, "count").text)
            : g_strdup(kind);
    print_portions(heading, "name", json_object_get(names, "largest"), by_gpus);
}

void print_workload_profile(const char *name, const json_t *profile) {
    const bool by_gpus = summary_figure(profile, "gpu_jobs") > 0;
    g_autofree char *visible = text_visible(name);
    print_text("%s (%s)\n", visible, text_at(profile, "format"));
    print_rows(profile);
    print_load(profile, by_gpus);
    print_spans("Durations", json_object_get(profile, "duration_s"));
    print_spans("Recorded waits", json_object_get(profile, "recorded_wait_s"));
    print_portions(by_gpus ? "GPUs" : "Slots", "size", json_object_get(profile, "sizes"), by_gpus);
    print_names("User", json_object_get(profile, "users"), by_gpus);
    print_names("Queue", json_object_get(profile, "queues"), by_gpus);
}
