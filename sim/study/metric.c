#include "sim/study/metric.h"

#include "core/base/suggest.h"

#include <math.h>
#include <stdio.h>

static const Metric metrics[] = {
    {"wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"jct_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"slowdown", true, UNIT_NUMBER, LOWER_WAIT_IS_BETTER},
    {"makespan_s", false, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"window.from_s", false, UNIT_SECONDS, LOWER_IS_BETTER},
    {"window.to_s", false, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"jobs.read", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"jobs.done", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"jobs.skipped", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.unfinished", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.killed", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.rejected", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.unscheduled", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.measured", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"jobs.ran", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"jobs.waited", false, UNIT_NUMBER, LOWER_WAIT_IS_BETTER},
    {"jobs.restarts", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.censored", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"gpu.count", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"gpu.capacity_s", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_IS_BETTER},
    {"gpu.utilization", false, UNIT_RATIO, HIGHER_IS_BETTER},
    {"gpu.busy", false, UNIT_RATIO, HIGHER_IS_BETTER},
    {"gpu.lost_s", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"slots.count", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"slots.capacity_s", false, UNIT_SECONDS, LOWER_IS_BETTER},
    {"slots.allocated_s", false, UNIT_SECONDS, HIGHER_IS_BETTER},
    {"slots.utilization", false, UNIT_RATIO, HIGHER_IS_BETTER},
    {"slots.lost_s", false, UNIT_SECONDS, LOWER_IS_BETTER},
    {"fragmentation.ratio", false, UNIT_RATIO, LOWER_IS_BETTER},
    {"idle_gpu_s.no_demand", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"idle_gpu_s.shortage", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"idle_gpu_s.fragmented", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"idle_gpu_s.stranded", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"idle_gpu_s.policy", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"mps.daemons_started", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"mps.jobs_joined", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"cost.total", false, UNIT_MONEY, LOWER_IS_BETTER},
    {"cost.per_year", false, UNIT_MONEY, LOWER_IS_BETTER},
    {"cost.per_gpu_hour", false, UNIT_MONEY, LOWER_IS_BETTER},
    {"history.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"history.wait_s", true, UNIT_SECONDS, LOWER_IS_BETTER},
    {"history.utilization", false, UNIT_RATIO, HIGHER_IS_BETTER},
    {"history.start_error_s", true, UNIT_SECONDS, LOWER_IS_BETTER},
    {"pools.*.dedicated.hosts", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"pools.*.dedicated.instances", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"pools.*.dedicated.vcpus", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"pools.*.hosts", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"pools.*.peak_hosts", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"pools.*.cost", false, UNIT_MONEY, LOWER_IS_BETTER},
    {"pools.*.utilization", false, UNIT_RATIO, HIGHER_IS_BETTER},
    {"by_queue.*.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"by_queue.*.wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"by_queue.*.gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_IS_BETTER},
    {"by_user.*.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"by_user.*.wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"by_user.*.gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_IS_BETTER},
    {"by_gpus.*.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"by_gpus.*.wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"by_gpus.*.gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_IS_BETTER},
};

const char *const default_metrics[] = {
    "wait_s.mean",         "wait_s.p95",      "slowdown.mean", "gpu.utilization",
    "fragmentation.ratio", METRIC_UNFINISHED, "cost.total",    NULL};

/* What may follow a metric's pattern. */
static const char *const *metric_endings(const Metric *metric) {
    static const char *const statistics[] = {".mean", ".p50", ".p90", ".p95", ".p99", ".max", NULL};
    static const char *const nothing[] = {"", NULL};
    return metric->distribution ? statistics : nothing;
}

const Metric *metric_find(const char *path) {
    for (const Metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics); metric++)
        for (const char *const *ending = metric_endings(metric); *ending; ending++) {
            char pattern[64];
            snprintf(pattern, sizeof pattern, "%s%s", metric->pattern, *ending);
            if (g_pattern_match_simple(pattern, path))
                return metric;
        }
    return NULL;
}

const Metric *metric_require(const char *path, const char *flag, GError **error) {
    const Metric *found = metric_find(path);
    if (found)
        return found;
    g_auto(GStrv) steps = g_strsplit(path, ".", 3);
    g_autoptr(Arena) arena = arena_new();
    Suggestion suggestion = {.typed = path};
    for (const Metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics); metric++) {
        g_autoptr(GString) named = g_string_new(metric->pattern);
        g_string_replace(named, "*", g_strv_length(steps) > 1 ? steps[1] : "NAME", 1);
        for (const char *const *ending = metric_endings(metric); *ending; ending++)
            suggestion_offer(&suggestion, arena_printf(arena, "%s%s", named->str, *ending));
    }
    fail_at(error, (Where){flag, 0}, "unknown metric \"%s\"; did you mean \"%s\"?", path, suggestion.nearest);
    return NULL;
}

/* What stands for the * of a metric's pattern in a path that matches it. */
static char *path_name(const Metric *metric, const char *path) {
    const char *star = strchr(metric->pattern, '*');
    const char *end = metric->distribution ? strrchr(path, '.') : path + strlen(path);
    const char *start = path + (star - metric->pattern);
    return g_strndup(start, (size_t)(end - start) - strlen(star + 1));
}

bool metric_check_name(const char *path, const Model *model, GError **error) {
    const bool pools = g_str_has_prefix(path, "pools."), queues = g_str_has_prefix(path, "by_queue.");
    if (!pools && !queues && !g_str_has_prefix(path, "by_user."))
        return true;
    const Cluster *cluster = &model->scenario->cluster;
    g_autoptr(Names) known = names_new();
    for (uint32_t i = 0; i < (pools ? cluster->pool_count : model->job_count); i++)
        names_intern_text(known, pools    ? cluster->pools[i].name
                                 : queues ? model_job_queue(model, i)
                                          : names_text(model->workload->names, model_source(model, i)->user));
    g_autofree char *name = path_name(metric_find(path), path);
    if (names_find(known, name) != NO_NAME)
        return true;
    Suggestion suggestion = {.typed = name};
    for (NameId id = NO_NAME + 1; id < names_count(known); id++)
        suggestion_offer(&suggestion, names_text(known, id));
    const char *missing = pools    ? "there is no pool"
                          : queues ? "no job is in the queue"
                                   : "no job has the user";
    if (!suggestion.nearest)
        return fail_at(error, (Where){path, 0}, "%s \"%s\"", missing, name);
    return fail_at(error, (Where){path, 0}, "%s \"%s\"; did you mean \"%s\"?", missing, name,
                   suggestion.nearest);
}

const char *metric_absence(const char *path) {
    return metric_find(path)->unit == UNIT_MONEY ? ": a cost needs a price for every pool" : "";
}

bool metric_parse_value(const Metric *metric, const char *text, double *value) {
    if (parse_number(text + (metric->unit == UNIT_MONEY && *text == '$'), value))
        return true;
    Time span = 0;
    if ((metric->unit == UNIT_SECONDS || metric->unit == UNIT_GPU_SECONDS) && parse_duration(text, &span)) {
        *value = time_seconds(span);
        return true;
    }
    if (metric->unit != UNIT_RATIO || !g_str_has_suffix(text, "%"))
        return false;
    g_autofree char *percent = g_strndup(text, strlen(text) - 1);
    if (!parse_number(g_strchomp(percent), value))
        return false;
    *value /= 100;
    return true;
}

const char *metric_example(const Metric *metric) {
    static const char *const examples[] = {[UNIT_NUMBER] = "2.5",
                                           [UNIT_SECONDS] = "90m",
                                           [UNIT_GPU_SECONDS] = "100h",
                                           [UNIT_RATIO] = "80%",
                                           [UNIT_MONEY] = "25000"};
    return examples[metric->unit];
}

Text text_printf(const char *format, ...) {
    Text text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.text, sizeof text.text, format, arguments);
    va_end(arguments);
    return text;
}

/* Three significant digits, or every whole one. */
static Text format_number(double size) {
    if (size > 0 && size < 0.0001)
        return text_printf("0.0000");
    return size >= 100 && size < 1e18 ? format_count(llround(size)) : text_printf("%.3g", size);
}

/* `size` is not negative. */
static Text format_in_unit(MetricUnit unit, double size, const char *percent) {
    switch (unit) {
    case UNIT_SECONDS:
        return size >= 60 && size < 1e15 ? format_span(llround(size) * SECOND)
                                         : text_printf("%ss", format_number(size).text);
    case UNIT_GPU_SECONDS:
        return text_printf("%s GPU-h", format_number(size / time_seconds(HOUR)).text);
    case UNIT_RATIO:
        return text_printf("%s%s", format_number(100 * size).text, percent);
    case UNIT_MONEY:
        return size < 100 ? text_printf("$%.2f", size) : text_printf("$%s", format_number(size).text);
    default:
        return format_number(size);
    }
}

static Text format_signed(const char *path, double value, const char *plus, const char *percent) {
    if (isnan(value))
        return text_printf("-");
    const Metric *metric = metric_find(path);
    const Text size = format_in_unit(metric ? metric->unit : UNIT_NUMBER, fabs(value), percent);
    return text_printf("%s%s", value < 0 ? "-" : value > 0 ? plus : "", size.text);
}

Text metric_format(const char *path, double value) {
    return format_signed(path, value, "", "%");
}

Text metric_format_at(const json_t *summary, const char *path) {
    return metric_format(path, summary_figure(summary, path));
}

Text format_share(double part) {
    if (!isfinite(part))
        return text_printf("-");
    return part > 0 && part < 0.0005 ? text_printf("<0.1%%") : text_printf("%.1f%%", 100 * part);
}

Text metric_format_change(const char *path, double change) {
    return format_signed(path, change, "+", " pt");
}
