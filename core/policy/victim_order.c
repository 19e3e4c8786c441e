#include "core/policy/victim_order.h"

#include "core/base/bitset.h"
#include "core/base/heap.h"
#include "core/policy/job_control.h"

#include <stdlib.h>

struct VictimList {
    const PolicyContext *context;
    bool by_host;
    uint64_t *chosen; /* a bitset of queues */
    VEC(Running *) batch;
    uint32_t given; /* of the batch */

    /* Most searches end within a few hosts, so they are kept in a heap, and taken out only as far as needed.
     */
    uint64_t *preemptable; /* a bitset of queues */
    uint32_t *jobs_on;     /* by host: how many allocations the jobs of those have there */
    Heap hosts;            /* those that have any, by load */
    IdList taken;          /* out of the heap by this search, in order */
    uint32_t visited;      /* of those, for the queues in hand */
    IdList changed;        /* hosts whose place in the heap is out of date, */
    uint64_t *is_changed;  /* and the same as a bitset */
};

VictimList *victim_list_new(const PolicyContext *context) {
    const Scenario *scenario = context->model->scenario;
    VictimList *list = g_new(VictimList, 1);
    *list = (VictimList){.context = context,
                         .by_host = scenario->queue_rules.victim_order == VICTIM_LEAST_LOADED_HOST,
                         .chosen = bitset_new(scenario->queue_count),
                         .preemptable = bitset_new(scenario->queue_count),
                         .jobs_on = g_new0(uint32_t, scenario->cluster.host_count),
                         .is_changed = bitset_new(scenario->cluster.host_count)};
    for (const Queue *queue = scenario->queues; queue < scenario->queues + scenario->queue_count; queue++)
        for (uint32_t i = 0; i < queue->preempt_count; i++)
            bitset_add(list->preemptable, queue->preempts[i]);
    return list;
}

void victim_list_free(VictimList *list) {
    if (!list)
        return;
    heap_clear(&list->hosts);
    void *const blocks[] = {list->chosen,      list->batch.items,   list->preemptable, list->jobs_on,
                            list->taken.items, list->changed.items, list->is_changed,  list};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

/* ---- Hosts by load ---- */

static void host_change(VictimList *list, HostId host) {
    if (!bitset_has(list->is_changed, host))
        *vec_add(&list->changed) = host;
    bitset_add(list->is_changed, host);
}

void victim_list_note(VictimList *list, const JobChange *change) {
    const Running *running = change->running;
    if (!list->by_host || !running)
        return;
    const bool preemptable = bitset_has(list->preemptable, running->class->queue);
    const bool stops = change->change == CHANGE_STOPPED || change->change == CHANGE_UNSTARTED;
    VEC_EACH (alloc, running_is_suspended(running) ? &running->interruption->full : &running->placement) {
        list->jobs_on[alloc->host] += preemptable * ((change->change == CHANGE_STARTED) - stops);
        host_change(list, alloc->host);
    }
}

/* The part of its slots that is in use, finely scaled, and then its place: a heap does not order ties. */
static int64_t host_load_of(const PolicyContext *context, HostId host) {
    const Amount slots = context->model->scenario->cluster.hosts[host].capacity[RESOURCE_CPU];
    const Amount used = slots - cluster_state_host(context->state, host)->free[RESOURCE_CPU];
    return (int64_t)((double)used / (double)MAX(slots, 1) * 0x1p42) * MAX_HOSTS + host;
}

void victim_list_begin(VictimList *list) {
    VEC_EACH (host, &list->taken)
        host_change(list, *host);
    VEC_EACH (host, &list->changed) {
        bitset_remove(list->is_changed, *host);
        if (list->jobs_on[*host] > 0)
            heap_set(&list->hosts, *host, host_load_of(list->context, *host));
        else
            heap_remove(&list->hosts, *host);
    }
    list->taken.count = list->changed.count = 0;
}

/* Makes the jobs of the next host the batch. False if there is no next. */
static bool host_visit(VictimList *list) {
    if (list->visited == list->taken.count) {
        if (heap_is_empty(&list->hosts))
            return false;
        *vec_add(&list->taken) = heap_pop(&list->hosts);
    }
    const RunningSet *set = list->context->running;
    list->batch.count = list->given = 0;
    VEC_EACH (slot, &set->on_host[list->taken.items[list->visited]]) {
        Running *running = running_set_slot(set, *slot);
        if (!bitset_has(list->chosen, running->class->queue))
            continue;
        Running **at = vec_add(&list->batch);
        for (; at > list->batch.items && running_latest_compare(&running, at - 1) < 0; at--)
            *at = at[-1];
        *at = running;
    }
    list->visited++;
    return true;
}

/* ---- Jobs by run time ---- */

static int run_time_compare(const void *left, const void *right) {
    const Running *a = *(Running *const *)left, *b = *(Running *const *)right;
    const Time first = running_run_time(a, 0), second = running_run_time(b, 0);
    if (first != second)
        return first < second ? -1 : 1;
    return (a->demand.job < b->demand.job) - (a->demand.job > b->demand.job);
}

/* Moves the job that has run least, of those that have not been given, to the front of them. Most searches
 * take a few, so the rest are sorted only when it turns out otherwise. */
static void least_run_bring_forward(VictimList *list) {
    enum {
        FEW = 8
    };
    Running **rest = list->batch.items + list->given, **end = list->batch.items + list->batch.count;
    if (list->given == FEW)
        qsort(rest, (size_t)(end - rest), sizeof(Running *), run_time_compare);
    for (Running **other = rest + 1; list->given < FEW && other < end; other++) {
        if (run_time_compare(other, rest) < 0) {
            Running *least = *other;
            *other = *rest;
            *rest = least;
        }
    }
}

void victim_list_choose(VictimList *list, const uint32_t *queues, uint32_t count) {
    memset(list->chosen, 0, bitset_words(list->context->model->scenario->queue_count) * sizeof *list->chosen);
    list->batch.count = list->given = list->visited = 0;
    for (const uint32_t *queue = queues; queue < queues + count; queue++) {
        bitset_add(list->chosen, *queue);
        Running *running = list->by_host ? NULL : list->context->running->latest[*queue];
        for (; running; running = running->earlier)
            *vec_add(&list->batch) = running;
    }
}

Running *victim_list_next(VictimList *list) {
    while (list->given == list->batch.count)
        if (!list->by_host || !host_visit(list))
            return NULL;
    if (!list->by_host)
        least_run_bring_forward(list);
    return list->batch.items[list->given++];
}
