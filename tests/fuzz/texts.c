/* The targets that call one parser. Where there is a printer too, what it prints must read back the same. */
#include "core/base/parse.h"
#include "core/lsf/dependency.h"
#include "core/lsf/res_req.h"
#include "core/lsf/shell_words.h"
#include "core/model/window.h"
#include "core/text/tree.h"
#include "sim/study/axis.h"
#include "sim/study/baseline.h"
#include "sim/study/goal.h"
#include "tests/fuzz/fuzz.h"
#include "topologies/draft.h"

static void value_take(const char *text) {
    int64_t value, again;
    double number;
    parse_integer(text, &value);
    parse_number(text, &number);
    if (parse_milli(text, &value))
        format_milli(value);
    if (parse_size(text, 1024, &value))
        format_size(value);
    if (parse_duration(text, &value)) {
        g_assert_true(value >= 0 && value <= TIME_MAX && *format_span(value).text);
        g_assert_true(parse_duration(format_seconds(value).text, &again) && again == value);
    }
    for (DateOrder order = DATE_ORDER_UNKNOWN; order <= DATE_MONTH_FIRST; order++)
        if (parse_date_in_order(text, order, &value))
            g_assert_true(parse_date(format_date(value).text, &again) && again == value);
}

static void gpu_req_take(const char *text) {
    GError *error = NULL;
    for (GpuSyntax syntax = SYNTAX_EXTEND; syntax <= SYNTAX_N; syntax++) {
        GpuReq req;
        if (!accepted(gpu_req_parse(text, (Dialect){syntax, 1024, LEVEL_JOB}, &req, &error), &error))
            continue;
        g_autoptr(GString) printed = g_string_new(NULL);
        gpu_req_print(&req, printed);
    }
}

/* A second line is a lower level. */
static void res_req_take(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", 2);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) printed = g_string_new(NULL);
    GError *error = NULL;
    ResReq reqs[2];
    for (int i = 0; lines[i]; i++) {
        const Dialect dialect = {SYNTAX_EXTEND, 1024, i == 0 ? LEVEL_JOB : LEVEL_QUEUE};
        if (!accepted(res_req_parse(arena, lines[i], dialect, &reqs[i], &error), &error) ||
            (i == 1 && !accepted(res_req_merge(arena, &reqs[0], &reqs[1], &error), &error)))
            return;
        res_req_print(&reqs[0], printed);
    }
}

static void dependency_take(const char *text) {
    g_autoptr(Arena) arena = arena_new();
    GError *error = NULL;
    ParsedDependency parsed;
    accepted(dependency_parse(arena, text, &parsed, &error), &error);
}

/* GLib's splitter is the oracle. It differs from a shell only about comments and newlines. */
static void words_take(const char *text) {
    g_autofree char *copy = g_strdup(text);
    g_autoptr(Arena) arena = arena_new();
    char **words = shell_words_split(arena, copy);
    g_auto(GStrv) expected = NULL;
    if (strpbrk(text, "#\n"))
        return;
    if (g_shell_parse_argv(text, NULL, &expected, NULL))
        g_assert_cmpstrv(words, expected);
    else
        g_assert_true(!words || !*words);
}

static void window_take(const char *text) {
    g_autoptr(Arena) arena = arena_new();
    GError *error = NULL;
    const Window *window = window_parse(arena, text, 3 * DAY + HOUR, &error);
    if (!accepted(window, &error))
        return;
    for (Time at = 0, edge; at < WEEK && (edge = window_next_edge(window, at)) != NEVER; at = edge)
        g_assert_true(edge > at && window_is_open(window, edge - 1) == window_is_open(window, at) &&
                      window_is_open(window, edge) != window_is_open(window, at));
}

static void host_range_take(const char *text) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GError *error = NULL;
    if (accepted(host_range_expand(text, names, &error), &error))
        g_assert_true(names->len >= 1 && names->len <= MAX_HOSTS);
}

static char *yaml_rewrite(const char *text) {
    GError *error = NULL;
    g_autoptr(Node) tree = yaml_read_text(text, "input", &error);
    char *written = tree ? yaml_write(tree, &error) : NULL;
    accepted(written, &error);
    return written;
}

static void yaml_take(const char *text) {
    g_autofree char *once = yaml_rewrite(text);
    g_autofree char *twice = once ? yaml_rewrite(once) : NULL;
    g_assert_cmpstr(once, ==, twice);
}

static void topology_take(const char *text, bool (*read)(const char *, HostDraft *, GError **)) {
    HostDraft draft;
    GError *error = NULL;
    draft_start(&draft, (Where){"input", 0});
    if (!accepted(read(text, &draft, &error), &error))
        return;
    const HostType *type = &draft.type;
    g_assert_true(type->gpu_count <= MAX_HOST_GPUS && type->sockets >= 1 && type->sockets <= MAX_SOCKETS);
    g_assert_true(type->cores_per_socket >= 1 && type->threads_per_core >= 1);
    for (int32_t i = 0; i < type->gpu_count; i++)
        g_assert_true(type->gpus[i].socket >= 0 && type->gpus[i].socket < type->sockets);
}

static void nvidia_smi_take(const char *text) {
    topology_take(text, nvidia_smi_read);
}

static void hwloc_take(const char *text) {
    topology_take(text, hwloc_xml_read);
}

static void vary_take(const char *text) {
    GError *error = NULL;
    g_autoptr(Axis) axis = axis_parse(text, &error);
    if (!accepted(axis, &error))
        return;
    accepted(axis_sort(axis, &error), &error);
    g_free(axis_label(axis, 0));
    g_free(axis_assignment(axis, axis->count - 1));
}

static void goal_take(const char *text) {
    g_autoptr(Arena) arena = arena_new();
    GError *error = NULL;
    Goal goal;
    if (accepted(goal_parse(text, arena, &goal, &error), &error))
        g_assert_cmpint(goal_met(&goal, goal.limit), ==, goal.op[1] == '=');
}

static void baseline_take(const char *text G_GNUC_UNUSED) {
    GError *error = NULL;
    g_autoptr(json_t) baseline = baseline_read("input", &error);
    if (!accepted(baseline, &error))
        return;
    baseline_write(baseline, stdout);
}

const Target text_targets[] = {
    {"value", .take = value_take},
    {"gpu-req", .take = gpu_req_take},
    {"res-req", .take = res_req_take},
    {"dependency", .take = dependency_take},
    {"words", .take = words_take},
    {"window", .take = window_take},
    {"host-range", .take = host_range_take},
    {"yaml", .take = yaml_take},
    {"nvidia-smi", .take = nvidia_smi_take},
    {"hwloc", .take = hwloc_take},
    {"vary", .take = vary_take},
    {"goal", .take = goal_take},
    {"baseline", .take = baseline_take, .file = "input"},
    {0},
};
