#include "workloads/distribution.h"

#include "core/base/random.h"
#include "core/base/suggest.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum {
    MAX_PARAMETERS = 2,
};

typedef struct {
    double cumulative; /* the chance of this value or an earlier one */
    double value;      /* NAN for an empty choice */
} Point;

typedef struct Reading Reading;

typedef struct {
    const char *name;
    bool (*read)(const Reading *reading, const Node *node, Distribution *distribution);
    double (*draw)(const Distribution *distribution, const gsl_rng *rng);
    const char *parameters[MAX_PARAMETERS + 1];
    const char *types; /* of each: v, a value of the field; p, a positive value; n, a positive number */
    bool listed;       /* its values are written out, so they may be text and are never rounded */
} Family;

struct Distribution {
    const Family *family;
    double parameters[MAX_PARAMETERS];
    const Point *points;
    uint32_t point_count;
    double least, most;
    double step; /* a draw is rounded to a multiple of this */
    bool shares; /* of a GPU: a draw above one GPU is rounded to whole ones all the same */
    bool relative;
};

struct Reading {
    Arena *arena;
    Field field;
    const char *label;
    bool factors; /* the values are multiples of the job's duration */
    Names *names;
    GError **error;
};

/* GSL's generators take too long to seed for each draw, so its distributions are fed by random.h's. */
static unsigned long rng_get(void *state) {
    uint64_t *key = state;
    *key = random_mix(*key);
    return (unsigned long)(*key >> 32);
}

static double rng_get_double(void *state) {
    uint64_t *key = state;
    *key = random_mix(*key);
    return random_bits_to_unit(*key);
}

static const gsl_rng_type keyed_rng = {.name = "keyed",
                                       .max = UINT32_MAX,
                                       .size = sizeof(uint64_t),
                                       .get = rng_get,
                                       .get_double = rng_get_double};

static bool read_positive(const Reading *reading, const Node *node, const char *what, bool or_zero,
                          double *number) {
    return (node->text && parse_number(node->text, number) && *number <= 1e9 &&
            (*number >= 1e-9 || (or_zero && *number >= 0))) ||
           fail_at(reading->error, node->where, "%s: %s must be a number %s, up to 1e9", reading->label, what,
                   or_zero ? "from 0" : "above 0");
}

/* A value as a job could have it, or NAN if the node is empty. */
static bool read_listed(const Reading *reading, const Node *node, double *value) {
    if (reading->factors && node->text && *node->text && !parse_number(node->text, value))
        return fail_at(reading->error, node->where,
                       "%s: with times, each value is a factor, min and max too, and '%.60s' is none",
                       reading->label, node->text);
    Record record;
    record_clear(&record);
    if (!record_parse_node(&record, reading->field, node, reading->names, reading->error))
        return false;
    if (record.dates)
        return fail_at(reading->error, node->where,
                       "%s: the generator counts time from 0, and takes no dates", reading->label);
    *value = record.given ? (double)record.values[reading->field] : NAN;
    return true;
}

/* A parameter in the field's unit. A mean need not be a count that a job could have. */
static bool read_value(const Reading *reading, const Node *node, double *value) {
    const FieldKind kind = job_fields[reading->field].kind;
    if ((kind == KIND_MILLI || kind == KIND_WHOLE || kind == KIND_SPAN) && node->text &&
        parse_number(node->text, value)) {
        *value *= kind == KIND_WHOLE ? 1 : MILLI;
        if (*value >= (double)job_fields[reading->field].least &&
            *value <= (double)job_fields[reading->field].most)
            return true;
    }
    return read_listed(reading, node, value) &&
           (!isnan(*value) || fail_at(reading->error, node->where, "%s: a value is missing", reading->label));
}

static bool read_parameter(const Reading *reading, const Node *node, size_t index,
                           Distribution *distribution) {
    const char *name = distribution->family->parameters[index], type = distribution->family->types[index];
    double *parameter = &distribution->parameters[index];
    if (type == 'n')
        return read_positive(reading, node, name, false, parameter);
    return read_value(reading, node, parameter) &&
           (type == 'v' || *parameter > 0 ||
            fail_at(reading->error, node->where, "%s: %s must be above 0", reading->label, name));
}

/* By name, in order in a list, or bare if there is only one. */
static bool read_parameters(const Reading *reading, const Node *node, Distribution *distribution) {
    const Family *family = distribution->family;
    const size_t count = strlen(family->types);
    for (uint32_t i = 0; node->kind == NODE_MAP && i < node->count; i++)
        if (!g_strv_contains(family->parameters, node->items[i]->key))
            return fail_at(reading->error, node->items[i]->where,
                           "%s: %s has no parameter '%.60s'; did you mean '%s'?", reading->label,
                           family->name, node->items[i]->key,
                           suggest_nearest(node->items[i]->key, family->parameters));
    if ((node->kind == NODE_SCALAR ? 1 : node->count) != count)
        return fail_at(reading->error, node->where, "%s: %s needs %s%s%s", reading->label, family->name,
                       family->parameters[0], count > 1 ? " and " : "",
                       count > 1 ? family->parameters[1] : "");
    for (size_t i = 0; i < count; i++) {
        const Node *item = node->kind == NODE_MAP    ? node_get(node, family->parameters[i])
                           : node->kind == NODE_LIST ? node->items[i]
                                                     : node;
        if (!read_parameter(reading, item, i, distribution))
            return false;
    }
    return true;
}

static bool read_range(const Reading *reading, const Node *node, Distribution *distribution) {
    if (!read_parameters(reading, node, distribution))
        return false;
    distribution->least = distribution->parameters[0];
    distribution->most = distribution->parameters[1];
    return true;
}

static Point *new_points(const Reading *reading, Distribution *distribution, uint32_t count) {
    Point *points = arena_array(reading->arena, Point, count);
    distribution->points = points;
    distribution->point_count = count;
    return points;
}

static void weights_to_chances(Point *points, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        points[i].cumulative += points[i - 1].cumulative;
    for (uint32_t i = 0; i < count; i++)
        points[i].cumulative /= points[count - 1].cumulative;
}

static bool read_constant(const Reading *reading, const Node *node, Distribution *distribution) {
    Point *point = new_points(reading, distribution, 1);
    point->cumulative = 1;
    return read_listed(reading, node, &point->value);
}

static bool read_choice(const Reading *reading, const Node *node, Distribution *distribution) {
    Point *points = new_points(reading, distribution, node->count);
    double total = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *item = node->items[i], key = {.where = item->where, .text = item->key};
        const bool weighted = node->kind == NODE_MAP;
        points[i].cumulative = 1;
        if (!read_listed(reading, weighted ? &key : item, &points[i].value) ||
            (weighted && !read_positive(reading, item, "a weight", true, &points[i].cumulative)))
            return false;
        total += points[i].cumulative;
    }
    if (total == 0)
        return fail_at(
            reading->error, node->where,
            "%s: choice needs a list of values, or a mapping of values to weights that are not all 0",
            reading->label);
    weights_to_chances(points, node->count);
    return true;
}

/* Ranks from 1. As text they follow the field's name: user1, user2, ... */
static bool read_zipf(const Reading *reading, const Node *node, Distribution *distribution) {
    if (!read_parameters(reading, node, distribution))
        return false;
    const double count = distribution->parameters[0];
    if (count != floor(count) || count > MAX_ZIPF_COUNT)
        return fail_at(reading->error, node->where, "%s: count must be a whole number up to %s",
                       reading->label, format_count(MAX_ZIPF_COUNT).text);
    const FieldInfo *info = &job_fields[reading->field];
    Point *points = new_points(reading, distribution, (uint32_t)count);
    for (uint32_t rank = 1; rank <= distribution->point_count; rank++) {
        g_autofree char *text = g_strdup_printf("%s%u", info->kind == KIND_TEXT ? info->name : "", rank);
        points[rank - 1].cumulative = pow(rank, -distribution->parameters[1]);
        if (!read_listed(reading, &(Node){.where = node->where, .text = text}, &points[rank - 1].value))
            return false;
    }
    weights_to_chances(points, distribution->point_count);
    return true;
}

static bool read_quantiles(const Reading *reading, const Node *node, Distribution *distribution) {
    Point *points = new_points(reading, distribution, node->count);
    bool rising = node->kind == NODE_MAP && node->count >= 2;
    for (uint32_t i = 0; rising && i < node->count; i++) {
        if (!read_value(reading, node->items[i], &points[i].value))
            return false;
        rising = parse_number(node->items[i]->key, &points[i].cumulative) &&
                 (i == 0 || (points[i].cumulative > points[i - 1].cumulative &&
                             points[i].value >= points[i - 1].value));
    }
    if (!rising || points[0].cumulative != 0 || points[node->count - 1].cumulative != 1)
        return fail_at(reading->error, node->where,
                       "%s: quantiles must rise from 0 to 1, as in {0: 1m, 0.5: 1h, 1: 2d}", reading->label);
    distribution->least = points[0].value;
    distribution->most = points[node->count - 1].value;
    return true;
}

static const Point *point_at(const Distribution *distribution, double chance) {
    const Point *point = distribution->points;
    for (uint32_t count = distribution->point_count; count > 1; count -= count / 2)
        point += point[count / 2 - 1].cumulative < chance ? count / 2 : 0;
    return point;
}

static double draw_listed(const Distribution *d, const gsl_rng *rng) {
    return d->point_count == 1 ? d->points->value : point_at(d, gsl_rng_uniform(rng))->value;
}

/* Run times span orders of magnitude, so between two quantiles it is the logarithm that is even. */
static double draw_quantiles(const Distribution *d, const gsl_rng *rng) {
    const double chance = gsl_rng_uniform(rng);
    const Point *above = point_at(d, chance), *below = above - 1;
    const double part = (chance - below->cumulative) / (above->cumulative - below->cumulative);
    return below->value > 0 ? below->value * pow(above->value / below->value, part)
                            : below->value + (above->value - below->value) * part;
}

/* Widened by half a step, so that the ends of a range of whole numbers are as likely as the rest. */
static double draw_uniform(const Distribution *d, const gsl_rng *rng) {
    return gsl_ran_flat(rng, d->parameters[0] - d->step / 2, d->parameters[1] + d->step / 2);
}

static double draw_loguniform(const Distribution *d, const gsl_rng *rng) {
    return exp(gsl_ran_flat(rng, log(d->parameters[0]), log(d->parameters[1])));
}

static double draw_exponential(const Distribution *d, const gsl_rng *rng) {
    return gsl_ran_exponential(rng, d->parameters[0]);
}

static double draw_normal(const Distribution *d, const gsl_rng *rng) {
    return d->parameters[0] + gsl_ran_gaussian_ziggurat(rng, d->parameters[1]);
}

static double draw_lognormal(const Distribution *d, const gsl_rng *rng) {
    return d->parameters[0] * exp(gsl_ran_gaussian_ziggurat(rng, d->parameters[1]));
}

static double draw_weibull(const Distribution *d, const gsl_rng *rng) {
    return gsl_ran_weibull(rng, d->parameters[0], d->parameters[1]);
}

static double draw_gamma(const Distribution *d, const gsl_rng *rng) {
    return gsl_ran_gamma(rng, d->parameters[1], d->parameters[0]);
}

static double draw_pareto(const Distribution *d, const gsl_rng *rng) {
    return gsl_ran_pareto(rng, d->parameters[1], d->parameters[0]);
}

static const Family families[] = {
    {"constant", read_constant, draw_listed, {NULL}, "", true},
    {"choice", read_choice, draw_listed, {NULL}, "", true},
    {"zipf", read_zipf, draw_listed, {"count", "exponent"}, "nn", true},
    {"quantiles", read_quantiles, draw_quantiles, {NULL}, "", false},
    {"uniform", read_range, draw_uniform, {"min", "max"}, "vv", false},
    {"loguniform", read_range, draw_loguniform, {"min", "max"}, "pp", false},
    {"exponential", read_parameters, draw_exponential, {"mean"}, "p", false},
    {"normal", read_parameters, draw_normal, {"mean", "sd"}, "vv", false},
    {"lognormal", read_parameters, draw_lognormal, {"median", "sigma"}, "pn", false},
    {"weibull", read_parameters, draw_weibull, {"scale", "shape"}, "pn", false},
    {"gamma", read_parameters, draw_gamma, {"scale", "shape"}, "pn", false},
    {"pareto", read_parameters, draw_pareto, {"scale", "shape"}, "pn", false},
};

static const char *const modifiers[] = {"min", "max", "times", NULL};

/* The child that names the family, which it sets; or NULL. */
static const Node *find_family(const Reading *reading, const Node *map, Distribution *distribution) {
    const Node *found = NULL;
    for (uint32_t i = 0; map->kind == NODE_MAP && i < map->count; i++) {
        const Node *item = map->items[i];
        if (g_strv_contains(modifiers, item->key))
            continue;
        Suggestion suggestion = {.typed = item->key};
        const Family *family = families;
        for (; family < families + G_N_ELEMENTS(families) && !g_str_equal(family->name, item->key); family++)
            suggestion_offer(&suggestion, family->name);
        if (family == families + G_N_ELEMENTS(families)) {
            fail_at(reading->error, item->where, "%s: unknown distribution '%.60s'; did you mean '%s'?",
                    reading->label, item->key, suggestion.nearest);
            return NULL;
        }
        if (found) {
            fail_at(reading->error, item->where, "%s: give one distribution, not both %s and %s",
                    reading->label, found->key, item->key);
            return NULL;
        }
        found = item;
        distribution->family = family;
    }
    if (!found)
        fail_at(reading->error, map->where,
                "%s must be a value or a distribution, such as {choice: [a, b]} or {exponential: 30}",
                reading->label);
    return found;
}

static bool read_modifiers(const Reading *reading, const Node *map, Distribution *distribution) {
    const Node *least = node_get(map, "min"), *most = node_get(map, "max"), *times = node_get(map, "times");
    if ((least || most) && distribution->family->listed)
        return fail_at(reading->error, map->where, "%s: %s takes no min or max", reading->label,
                       distribution->family->name);
    if ((least && !read_value(reading, least, &distribution->least)) ||
        (most && !read_value(reading, most, &distribution->most)))
        return false;
    distribution->relative = times != NULL;
    if (times && (g_strcmp0(times->text, "duration") != 0 ||
                  (reading->field != FIELD_LIMIT && reading->field != FIELD_ESTIMATE)))
        return fail_at(reading->error, times->where,
                       "%s: only limit and estimate take times, and only as times: duration", reading->label);
    return true;
}

/* Counts are whole and at least 1, unless the range says otherwise. */
static void settle_range(Field field, Distribution *distribution) {
    const bool counted = field == FIELD_GPUS || field == FIELD_CPUS || field == FIELD_HOSTS;
    const double one = field == FIELD_HOSTS ? 1 : MILLI;
    const bool fractional = (field == FIELD_CPUS && fmod(distribution->least, one) > 0) ||
                            (field == FIELD_GPUS && distribution->least > 0 && distribution->least < one);
    distribution->step = counted && distribution->most >= one && !fractional ? one : 1;
    distribution->shares = field == FIELD_GPUS && fractional;
    if (distribution->shares && distribution->most > one)
        distribution->most = floor(distribution->most / one) * one;
    if (isnan(distribution->least))
        distribution->least = counted ? distribution->step : (double)job_fields[field].least;
    distribution->most = floor(distribution->most / distribution->step) * distribution->step;
    distribution->least = ceil(distribution->least / distribution->step) * distribution->step;
}

const Distribution *distribution_read(Arena *arena, const Node *node, Field field, const char *label,
                                      Names *names, GError **error) {
    const Reading reading = {arena, field, label, node_get(node, "times") != NULL, names, error};
    Distribution *distribution = arena_array(arena, Distribution, 1);
    *distribution = (Distribution){.family = families, .least = NAN, .most = (double)job_fields[field].most};
    const Node *body = node->kind == NODE_SCALAR ? node : find_family(&reading, node, distribution);
    if (!body)
        return NULL;
    if (!distribution->family->listed &&
        (job_fields[field].kind == KIND_TEXT || job_fields[field].kind == KIND_OUTCOME)) {
        fail_at(error, body->where, "%s is text, so it takes a constant, choice or zipf", label);
        return NULL;
    }
    if (!distribution->family->read(&reading, body, distribution) ||
        !read_modifiers(&reading, node, distribution))
        return NULL;
    settle_range(field, distribution);
    if (distribution->least > distribution->most) {
        fail_at(error, node->where, "%s: no value lies between min and max", label);
        return NULL;
    }
    return distribution;
}

bool distribution_is_relative(const Distribution *distribution) {
    return distribution->relative;
}

double distribution_draw(const Distribution *distribution, uint64_t key) {
    const double value = distribution->family->draw(distribution, &(gsl_rng){&keyed_rng, &key});
    if (distribution->family->listed)
        return value;
    return value > distribution->most    ? distribution->most
           : value > distribution->least ? value
                                         : distribution->least;
}

int64_t distribution_round(const Distribution *distribution, double drawn) {
    const double step = distribution->shares && drawn > MILLI ? MILLI : distribution->step;
    return (int64_t)(distribution->family->listed ? drawn : rint(drawn / step) * step);
}
