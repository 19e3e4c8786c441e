/* Who gained and who lost: the jobs divided by queue, by user and by size, with each group's waits and GPU
 * time. */
#pragma once

#include "core/model/model.h"
#include "sim/metrics/distribution.h"

typedef enum {
    BY_QUEUE,
    BY_USER,
    BY_GPUS,
    GROUPINGS,
} Grouping;

typedef struct {
    const char *name;
    double order;               /* groups are listed by this, then by name */
    uint32_t jobs, ran, waited; /* of those submitted in the window */
    Integral allocated;         /* in the window, whenever the job was submitted */
} Group;

/* A job's group under each grouping. */
typedef struct {
    uint32_t index[GROUPINGS];
} Membership;

typedef struct {
    const Model *model;
    VEC(Group) groups[GROUPINGS];
    Names *names[GROUPINGS]; /* a group's index is the id of its name */
    /* These spare most jobs a search by name. The arrays hold an index plus one, or 0. */
    uint32_t *of_user, *of_shape;
    const char *last_queue;
    uint32_t last_queue_index;
} Groups;

void groups_init(Groups *groups, const Model *model);
void groups_clear(Groups *groups);

/* Makes any group that the job is the first of. */
void groups_find(Groups *groups, JobId job, Membership *member);

/* Adds to the GPU time of each of a job's groups. */
void groups_charge(Groups *groups, JobId job, Integral allocated);

/* The waits of all groups together. */
typedef struct {
    Sample sample;
    Membership *waiters; /* whose each is, beside sample.above */
    json_t *figures;     /* sample_json's */
} Waits;

/* An object with each group under its name. `scratch` has room for the waits above 0. */
json_t *groups_json(const Groups *groups, Grouping grouping, const Waits *waits, double *scratch);
