#include "sim/study/metric.h"

#include "core/base/suggest.h"
#include "sim/metrics/groups.h"

#include <math.h>
#include <stdio.h>

static const Metric metrics[] = {
    {"wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"held_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"suspended_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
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
    {"jobs.killed_by_load", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.rejected", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.unscheduled", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.measured", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"jobs.ran", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"jobs.waited", false, UNIT_NUMBER, LOWER_WAIT_IS_BETTER},
    {"jobs.restarts", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.suspensions", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"jobs.censored", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"gpu.count", false, UNIT_NUMBER, LOWER_OUTLAY_IS_BETTER},
    {"gpu.capacity_s", false, UNIT_GPU_SECONDS, LOWER_OUTLAY_IS_BETTER},
    {"gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_USE_IS_BETTER},
    {"gpu.utilization", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"gpu.offered", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"gpu.offered_at_max", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"gpu.offered_s", false, UNIT_GPU_SECONDS, HIGHER_USE_IS_BETTER},
    {"gpu.cut_s", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"gpu.busy", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"gpu.lost_s", false, UNIT_GPU_SECONDS, LOWER_IS_BETTER},
    {"slots.count", false, UNIT_NUMBER, LOWER_OUTLAY_IS_BETTER},
    {"slots.capacity_s", false, UNIT_SECONDS, LOWER_OUTLAY_IS_BETTER},
    {"slots.allocated_s", false, UNIT_SECONDS, HIGHER_USE_IS_BETTER},
    {"slots.utilization", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"slots.offered", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"slots.offered_at_max", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"slots.offered_s", false, UNIT_SECONDS, HIGHER_USE_IS_BETTER},
    {"slots.cut_s", false, UNIT_SECONDS, LOWER_IS_BETTER},
    {"slots.lost_s", false, UNIT_SECONDS, LOWER_IS_BETTER},
    {"fragmentation.ratio", false, UNIT_RATIO, LOWER_WASTE_IS_BETTER},
    {"fragmentation.domain_ratio", false, UNIT_RATIO, LOWER_WASTE_IS_BETTER},
    {"idle_gpu_s.no_demand", false, UNIT_GPU_SECONDS, LOWER_DISUSE_IS_BETTER},
    {"idle_gpu_s.shortage", false, UNIT_GPU_SECONDS, LOWER_WASTE_IS_BETTER},
    {"idle_gpu_s.fragmented", false, UNIT_GPU_SECONDS, LOWER_WASTE_IS_BETTER},
    {"idle_gpu_s.stranded", false, UNIT_GPU_SECONDS, LOWER_WASTE_IS_BETTER},
    {"idle_gpu_s.policy", false, UNIT_GPU_SECONDS, LOWER_WASTE_IS_BETTER},
    {"idle_gpu_s.fenced", false, UNIT_GPU_SECONDS, LOWER_WASTE_IS_BETTER},
    {"mps.daemons_started", false, UNIT_NUMBER, LOWER_IS_BETTER},
    {"mps.jobs_joined", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"cost.total", false, UNIT_MONEY, LOWER_OUTLAY_IS_BETTER},
    {"cost.per_year", false, UNIT_MONEY, LOWER_OUTLAY_IS_BETTER},
    {"cost.per_gpu_hour", false, UNIT_MONEY, LOWER_DISUSE_IS_BETTER},
    {"energy.kwh", false, UNIT_KILOWATT_HOURS, LOWER_OUTLAY_IS_BETTER},
    {"energy.peak_kw", false, UNIT_KILOWATTS, LOWER_OUTLAY_IS_BETTER},
    {"energy.cost", false, UNIT_MONEY, LOWER_OUTLAY_IS_BETTER},
    {"history.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"history.wait_s", true, UNIT_SECONDS, LOWER_IS_BETTER},
    {"history.utilization", false, UNIT_RATIO, HIGHER_IS_BETTER},
    {"history.start_error_s", true, UNIT_SECONDS, LOWER_IS_BETTER},
    {"history.wait_with_room", false, UNIT_RATIO, LOWER_IS_BETTER},
    {"history.trend_error", false, UNIT_RATIO, LOWER_IS_BETTER},
    {"pools.*.dedicated.hosts", false, UNIT_NUMBER, LOWER_OUTLAY_IS_BETTER},
    {"pools.*.dedicated.instances", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"pools.*.dedicated.vcpus", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"pools.*.hosts", false, UNIT_NUMBER, LOWER_OUTLAY_IS_BETTER},
    {"pools.*.peak_hosts", false, UNIT_NUMBER, LOWER_OUTLAY_IS_BETTER},
    {"pools.*.cost", false, UNIT_MONEY, LOWER_OUTLAY_IS_BETTER},
    {"pools.*.utilization", false, UNIT_RATIO, HIGHER_USE_IS_BETTER},
    {"by_queue.*.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"by_queue.*.wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"by_queue.*.gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_USE_IS_BETTER},
    {"by_user.*.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"by_user.*.wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"by_user.*.gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_USE_IS_BETTER},
    {"by_gpus.*.jobs", false, UNIT_NUMBER, HIGHER_IS_BETTER},
    {"by_gpus.*.wait_s", true, UNIT_SECONDS, LOWER_WAIT_IS_BETTER},
    {"by_gpus.*.gpu.allocated_s", false, UNIT_GPU_SECONDS, HIGHER_USE_IS_BETTER},
};

const char *const default_metrics[] = {"wait_s.mean",     "wait_s.p95",      METRIC_COMPLETION,
                                       "slowdown.mean",   "gpu.utilization", "fragmentation.ratio",
                                       METRIC_UNFINISHED, "cost.total",      NULL};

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

const char *metric_excuse(const Metric *metric, Trend move, Trend service) {
    if (metric->sense == HIGHER_USE_IS_BETTER || metric->sense == LOWER_DISUSE_IS_BETTER)
        return move == service       ? NULL
               : move == TREND_WORSE ? "no worse for the same work"
                                     : "no better for the same work";
    if (metric->sense == LOWER_WASTE_IS_BETTER && move == TREND_WORSE && service == TREND_BETTER)
        return "higher, but jobs end sooner";
    return NULL;
}

MetricGroup metric_group(const char *path) {
    const Metric *metric = metric_find(path);
    const char *star = metric ? strchr(metric->pattern, '*') : NULL;
    if (!star)
        return (MetricGroup){0};
    const char *start = path + (star - metric->pattern);
    const char *end = (metric->distribution ? strrchr(path, '.') : path + strlen(path)) - strlen(star + 1);
    return (MetricGroup){g_strndup(path, (size_t)(start - path) - 1), g_strndup(start, (size_t)(end - start)),
                         end + 1};
}

void metric_group_clear(MetricGroup *group) {
    g_free(group->grouping);
    g_free(group->name);
}

double metric_extreme(const json_t *summary, const char *path, bool greatest, char **found) {
    if (!strstr(path, ".*."))
        return summary_figure(summary, path);
    g_auto(MetricGroup) every = metric_group(path);
    double extreme = NAN;
    const char *name = NULL, *whose = NULL;
    json_t *group = NULL;
    json_object_foreach(json_object_get(summary, every.grouping), name, group) {
        const double figure = summary_figure(group, every.rest);
        if (!isnan(figure) && !(greatest ? figure <= extreme : figure >= extreme)) {
            extreme = figure;
            whose = name;
        }
    }
    if (found && whose)
        *found = g_strjoin(".", every.grouping, whose, every.rest, NULL);
    return extreme;
}

double metric_figure(const json_t *summary, const char *path) {
    return metric_extreme(summary, path, strchr(path, '*') && !metric_prefers_higher(metric_find(path)),
                          NULL);
}

static Names *names_in_model(const char *grouping, const Model *model) {
    Names *known = names_new();
    const Cluster *cluster = &model->scenario->cluster;
    if (g_str_equal(grouping, "pools")) {
        for (uint32_t i = 0; i < cluster->pool_count; i++)
            names_intern_text(known, cluster->pools[i].name);
        return known;
    }
    const Grouping by = g_str_equal(grouping, "by_queue")  ? BY_QUEUE
                        : g_str_equal(grouping, "by_user") ? BY_USER
                                                           : BY_GPUS;
    Groups groups;
    groups_init(&groups, model);
    for (JobId job = 0; job < model->job_count; job++)
        groups_find(&groups, job, &(Membership){0});
    VEC_EACH (group, &groups.groups[by])
        names_intern_text(known, group->name);
    groups_clear(&groups);
    return known;
}

bool metric_check_name(const char *path, const Model *model, GError **error) {
    g_auto(MetricGroup) group = metric_group(path);
    if (!group.grouping || g_str_equal(group.name, "*"))
        return true;
    g_autoptr(Names) known = names_in_model(group.grouping, model);
    if (names_find(known, group.name) != NO_NAME)
        return true;
    Suggestion suggestion = {.typed = group.name};
    for (NameId id = NO_NAME + 1; id < names_count(known); id++)
        suggestion_offer(&suggestion, names_text(known, id));
    const char *missing = g_str_equal(group.grouping, "pools")      ? "there is no pool"
                          : g_str_equal(group.grouping, "by_queue") ? "no job is in the queue"
                          : g_str_equal(group.grouping, "by_user")  ? "no job has the user"
                                                                    : "no job has the number of GPUs";
    if (!suggestion.nearest)
        return fail_at(error, (Where){path, 0}, "%s \"%s\"", missing, group.name);
    return fail_at(error, (Where){path, 0}, "%s \"%s\"; did you mean \"%s\"?", missing, group.name,
                   suggestion.nearest);
}

const char *metric_absence(const char *path) {
    if (g_str_has_prefix(path, "energy."))
        return ": that needs a `power` for every owned pool";
    if (g_str_has_prefix(path, "by_"))
        return ": no job of that group was submitted in the window and ran";
    return metric_find(path)->unit == UNIT_MONEY ? ": a cost needs a price for every pool" : "";
}

static const struct {
    MetricUnit unit;
    const char *suffix;
    double times, over;
} suffixes[] = {
    {UNIT_RATIO, "%", 1, 100},
    {UNIT_KILOWATTS, "kW", 1, 1},
    {UNIT_KILOWATTS, "MW", 1000, 1},
    {UNIT_KILOWATT_HOURS, "kWh", 1, 1},
    {UNIT_KILOWATT_HOURS, "MWh", 1000, 1},
    {UNIT_MONEY, "k", 1000, 1},
    {UNIT_MONEY, "M", 1000000, 1},
};

bool metric_parse_value(const Metric *metric, const char *text, double *value) {
    text += metric->unit == UNIT_MONEY && *text == '$';
    if (parse_number(text, value))
        return true;
    Time span = 0;
    if ((metric->unit == UNIT_SECONDS || metric->unit == UNIT_GPU_SECONDS) && parse_duration(text, &span)) {
        *value = time_seconds(span);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (suffixes[i].unit != metric->unit || !g_str_has_suffix(text, suffixes[i].suffix))
            continue;
        g_autofree char *number = g_strndup(text, strlen(text) - strlen(suffixes[i].suffix));
        const bool parsed = parse_number(g_strchomp(number), value);
        *value = *value * suffixes[i].times / suffixes[i].over;
        return parsed;
    }
    return false;
}

const char *metric_example(const Metric *metric) {
    static const char *const examples[] = {[UNIT_NUMBER] = "2.5",
                                           [UNIT_SECONDS] = "90m",
                                           [UNIT_GPU_SECONDS] = "100h",
                                           [UNIT_RATIO] = "80%",
                                           [UNIT_MONEY] = "25000",
                                           [UNIT_KILOWATTS] = "400kW",
                                           [UNIT_KILOWATT_HOURS] = "9000kWh"};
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
    case UNIT_KILOWATTS:
        return text_printf("%s kW", format_number(size).text);
    case UNIT_KILOWATT_HOURS:
        return text_printf("%s kWh", format_number(size).text);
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
