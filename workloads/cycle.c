#include "workloads/cycle.h"

#include "core/base/parse.h"

#include <math.h>

enum {
    PEAK_HOUR = 14,
    WORKING_DAYS = 5,
};

static double usual_hour(uint32_t hour, double swing) {
    return 1 + swing * cos(((double)hour - PEAK_HOUR) * 2 * G_PI / 24);
}

static double usual_day(uint32_t day, double drop) {
    return day < WORKING_DAYS ? 1 : 1 - drop;
}

static bool read_weights(const Node *node, uint32_t count, double (*usual)(uint32_t, double), double *weights,
                         GError **error) {
    const bool listed = node && node->kind == NODE_LIST;
    double depth = 0, total = 0;
    bool good =
        !node || (listed ? node->count == count
                         : node->text && parse_number(node->text, &depth) && depth >= 0 && depth <= 1);
    for (uint32_t i = 0; good && i < count; i++) {
        const char *text = listed ? node->items[i]->text : NULL;
        weights[i] = usual(i, depth);
        good = !listed || (text && parse_number(text, &weights[i]) && weights[i] >= 0 && weights[i] <= 1e9);
        total += weights[i];
    }
    return !node || (good && total >= 1e-9) ||
           fail_at(error, node->where,
                   "%s must be a number from 0 to 1, or a list of %u weights that are not all 0", node->key,
                   count);
}

bool cycle_read(Cycle *cycle, const Node *daily, const Node *weekly, GError **error) {
    double hours[24] = {0}, days[7] = {0};
    if (!read_weights(daily, 24, usual_hour, hours, error) ||
        !read_weights(weekly, 7, usual_day, days, error))
        return false;
    cycle->before[0] = 0;
    for (int hour = 0; hour < WEEK_HOURS; hour++)
        cycle->before[hour + 1] = cycle->before[hour] + hours[hour % 24] * days[hour / 24];
    for (int hour = 1; hour <= WEEK_HOURS; hour++)
        cycle->before[hour] = cycle->before[hour] / cycle->before[WEEK_HOURS] * WEEK;
    return true;
}

double cycle_time(const Cycle *cycle, double steady) {
    const double rest = fmod(steady, WEEK);
    int hour = 0;
    for (int count = WEEK_HOURS; count > 1; count -= count / 2)
        hour += cycle->before[hour + count / 2] <= rest ? count / 2 : 0;
    const double part = (rest - cycle->before[hour]) / (cycle->before[hour + 1] - cycle->before[hour]);
    return steady - rest + (hour + part) * HOUR;
}

double cycle_steady_time(const Cycle *cycle, double time) {
    const double rest = fmod(time, WEEK);
    const int hour = MIN((int)(rest / HOUR), WEEK_HOURS - 1);
    return time - rest + cycle->before[hour] +
           (rest / HOUR - hour) * (cycle->before[hour + 1] - cycle->before[hour]);
}
