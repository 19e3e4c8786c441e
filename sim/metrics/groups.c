#include "sim/metrics/groups.h"

#include "sim/metrics/period.h"

#include <stdlib.h>

void groups_init(Groups *groups, const Model *model) {
    *groups = (Groups){
        .model = model,
        .of_user = g_new0(uint32_t, names_count(model->workload->names)),
        .of_shape = g_new0(uint32_t, model->shape_count),
    };
    for (Grouping by = 0; by < GROUPINGS; by++) {
        groups->names[by] = names_new();
        *vec_add(&groups->groups[by]) = (Group){.name = ""};
    }
}

void groups_clear(Groups *groups) {
    for (Grouping by = 0; by < GROUPINGS; by++) {
        names_free(groups->names[by]);
        g_free(groups->groups[by].items);
    }
    g_free(groups->of_user);
    g_free(groups->of_shape);
}

static uint32_t group_named(Groups *groups, Grouping by, const char *name, double order) {
    const NameId id = names_intern_text(groups->names[by], name);
    if (id == groups->groups[by].count)
        *vec_add(&groups->groups[by]) = (Group){.name = names_text(groups->names[by], id), .order = order};
    return id;
}

static uint32_t group_of_size(Groups *groups, double gpus) {
    char name[G_ASCII_DTOSTR_BUF_SIZE];
    const double rounded = round(gpus * MILLI) / MILLI;
    return group_named(groups, BY_GPUS, g_ascii_formatd(name, sizeof name, "%.15g", rounded), rounded);
}

/* By what it asked for, not what it got, so that a job stays in its group under every policy. */
static uint32_t size_group(Groups *groups, JobId job) {
    const Shape *shape = model_class(groups->model, job)->shape;
    if (!shape) {
        const Request *asked =
            &groups->model->workload->requests.items[model_source(groups->model, job)->request];
        return asked->bsub != NO_NAME ? group_named(groups, BY_GPUS, "unknown", INFINITY)
                                      : group_of_size(groups, (double)MAX(asked->gpu_milli, 0) / MILLI);
    }
    if (!groups->of_shape[shape->id])
        groups->of_shape[shape->id] = 1 + group_of_size(groups, (double)shape->least_gpus / GPU_WHOLE);
    return groups->of_shape[shape->id] - 1;
}

void groups_find(Groups *groups, JobId job, Membership *member) {
    const char *queue = model_job_queue(groups->model, job);
    if (queue != groups->last_queue) {
        groups->last_queue = queue;
        groups->last_queue_index = group_named(groups, BY_QUEUE, queue, 0);
    }
    const NameId user = model_source(groups->model, job)->user;
    if (!groups->of_user[user])
        groups->of_user[user] =
            1 + group_named(groups, BY_USER, names_text(groups->model->workload->names, user), 0);
    *member = (Membership){{groups->last_queue_index, groups->of_user[user] - 1, size_group(groups, job)}};
}

void groups_charge(Groups *groups, JobId job, Integral allocated) {
    Membership member;
    groups_find(groups, job, &member);
    for (Grouping by = 0; by < GROUPINGS; by++)
        groups->groups[by].items[member.index[by]].allocated += allocated;
}

typedef struct {
    const Group *group;
    Sample waits;
} Listed;

static int compare_listed(const void *a, const void *b) {
    const Group *x = ((const Listed *)a)->group, *y = ((const Listed *)b)->group;
    return x->order != y->order ? (x->order < y->order ? -1 : 1) : strcmp(x->name, y->name);
}

/* Then its waits need not be picked out and measured again. */
static bool has_all_waits(const Group *group, const Waits *waits) {
    return group->ran == waits->sample.count;
}

json_t *groups_json(const Groups *groups, Grouping grouping, const Waits *waits, double *scratch) {
    const uint32_t count = groups->groups[grouping].count;
    bool divided = true;
    g_autofree Listed *list = g_new0(Listed, count);
    for (uint32_t i = 0; i < count; i++) {
        const Group *group = &groups->groups[grouping].items[i];
        list[i] = (Listed){group, {.count = group->ran}};
        list[i].waits.above = scratch;
        scratch += group->waited;
        divided &= !has_all_waits(group, waits);
    }
    for (size_t i = 0; divided && i < waits->sample.above_count; i++) {
        Sample *own = &list[waits->waiters[i].index[grouping]].waits;
        own->above[own->above_count++] = waits->sample.above[i];
    }
    qsort(list, count, sizeof *list, compare_listed);
    json_t *named = json_object();
    for (const Listed *listed = list; listed < list + count; listed++) {
        const Group *group = listed->group;
        if (group->jobs > 0 || group->allocated > 0)
            json_put(named, group->name,
                     json_pack("{s:I, s:o, s:{s:f}}", "jobs", (json_int_t)group->jobs, "wait_s",
                               has_all_waits(group, waits) ? json_copy(waits->figures)
                                                           : sample_json(listed->waits, SECOND),
                               "gpu", "allocated_s", gpu_seconds(group->allocated)));
    }
    return named;
}
