#include "sim/study/goal.h"

#define GOAL ((Where){"--goal", 0})

bool goal_parse(const char *text, Arena *arena, Goal *goal, GError **error) {
    const size_t at = strcspn(text, "<>");
    if (!text[at] || !g_utf8_validate(text, -1, NULL))
        return fail_at(error, GOAL,
                       "\"%s\" is not a metric, one of <= < >= >, and a value; write it in quotes, as "
                       "'wait_s.p95<=1h'",
                       text);
    const size_t op_length = text[at + 1] == '=' ? 2 : 1;
    *goal = (Goal){.text = text,
                   .metric = g_strstrip(arena_own(arena, g_strndup(text, at), g_free)),
                   .op = arena_own(arena, g_strndup(text + at, op_length), g_free)};
    const Metric *metric = metric_require(goal->metric, GOAL.file, error);
    if (!metric)
        return false;
    g_autofree char *limit = g_strstrip(g_strdup(text + at + op_length));
    if (!metric_parse_value(metric, limit, &goal->limit))
        return fail_at(error, GOAL, "in \"%s\", \"%s\" is no value of %s, such as %s", text, limit,
                       goal->metric, metric_example(metric));
    if (metric->unit == UNIT_RATIO && goal->limit > 1)
        return fail_at(error, GOAL, "in \"%s\", %s is from 0 to 1; write a percentage as %s", text,
                       goal->metric, metric_example(metric));
    return true;
}

bool goal_met(const Goal *goal, double value) {
    return (goal->op[0] == '<' ? value < goal->limit : value > goal->limit) ||
           (goal->op[1] == '=' && value == goal->limit);
}
