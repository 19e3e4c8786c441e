#include "core/profile/free_times.h"

#include <stdlib.h>

typedef struct {
    FreeOrder order;
    Free need;
    FreeTime *sorted;
    Time *by_host;
    uint64_t seen; /* of the changes */
} List;

typedef struct {
    Time at;
    Free freed;
} Ending;

struct FreeTimes {
    const Placer *placer;
    const RunningSet *jobs;
    const ClusterState *present;
    uint32_t host_count;
    VEC(List *) lists;
    List **by_shape;
    HostChanges *changes;
    VEC(Ending) endings; /* scratch space */
};

FreeTimes *free_times_new(const Placer *placer, const RunningSet *jobs, const ClusterState *present) {
    const uint32_t host_count = jobs->model->scenario->cluster.host_count;
    FreeTimes *all = g_new(FreeTimes, 1);
    *all = (FreeTimes){placer,
                       jobs,
                       present,
                       host_count,
                       .by_shape = g_new0(List *, jobs->model->shape_count),
                       .changes = host_changes_new(jobs->model)};
    return all;
}

void free_times_free(FreeTimes *all) {
    VEC_EACH (list, &all->lists) {
        g_free((*list)->sorted);
        g_free((*list)->by_host);
        g_free(*list);
    }
    g_free(all->lists.items);
    g_free(all->by_shape);
    arena_free(all->changes->arena);
    g_free(all->endings.items);
    g_free(all);
}

void free_times_notice(FreeTimes *all, HostId host) {
    host_changes_note(all->changes, host);
}

static bool suffices(Free free, Free need) {
    return free.gpus >= need.gpus && free.cpu >= need.cpu;
}

static int ending_compare(const void *a, const void *b) {
    const Time first = ((const Ending *)a)->at, second = ((const Ending *)b)->at;
    return (first > second) - (first < second);
}

/* It errs early: a time-sliced GPU counts as free once any of its jobs has ended. */
static Time host_free_time(FreeTimes *all, HostId id, Free need) {
    const HostState *host = cluster_state_host(all->present, id);
    Free free = {host->gpu_idle, host->free[RESOURCE_CPU]};
    if (!host->up || suffices(free, need))
        return host->up ? 0 : AT_NO_TIME;
    all->endings.count = 0;
    VEC_EACH (slot, &all->jobs->on_host[id]) {
        const Running *running = running_set_slot(all->jobs, *slot);
        VEC_EACH (alloc, &running->placement)
            if (alloc->host == id)
                *vec_add(&all->endings) = (Ending){running->planned_end, {alloc->gpu_amount, alloc->cpu}};
    }
    if (all->endings.count > 1)
        qsort(all->endings.items, all->endings.count, sizeof(Ending), ending_compare);
    VEC_EACH (ending, &all->endings) {
        free = (Free){free.gpus + ending->freed.gpus, free.cpu + ending->freed.cpu};
        if (suffices(free, need))
            return ending->at;
    }
    return suffices((Free){host->gpu_capacity, free.cpu}, need) && all->endings.count > 0
               ? all->endings.items[all->endings.count - 1].at
               : AT_NO_TIME;
}

static int free_time_compare(const void *a, const void *b) {
    const FreeTime *first = a, *second = b;
    if (first->from != second->from)
        return first->from < second->from ? -1 : 1;
    return (first->host > second->host) - (first->host < second->host);
}

/* How many come before an entry. */
static uint32_t list_rank(const FreeTimes *all, const List *list, FreeTime entry) {
    uint32_t low = 0;
    for (uint32_t high = all->host_count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (free_time_compare(&list->sorted[middle], &entry) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_move(FreeTimes *all, List *list, HostId host) {
    const FreeTime old = {list->by_host[host], host}, new = {host_free_time(all, host, list->need), host};
    if (new.from == old.from)
        return;
    const uint32_t from = list_rank(all, list, old), before = list_rank(all, list, new);
    const uint32_t to = before > from ? before - 1 : before;
    if (to > from)
        memmove(list->sorted + from, list->sorted + from + 1, (to - from) * sizeof new);
    else
        memmove(list->sorted + to + 1, list->sorted + to, (from - to) * sizeof new);
    list->sorted[to] = new;
    list->by_host[host] = new.from;
    list->order.version++;
}

static void list_build(FreeTimes *all, List *list) {
    for (HostId host = 0; host < all->host_count; host++)
        list->sorted[host] = (FreeTime){list->by_host[host] = host_free_time(all, host, list->need), host};
    qsort(list->sorted, all->host_count, sizeof(FreeTime), free_time_compare);
    list->order.version++;
    list->seen = all->changes->count;
}

static List *list_find(FreeTimes *all, const Shape *shape) {
    const Traits *traits = placer_traits(all->placer, shape);
    const Free need = {traits->host_gpus, traits->host_gpus > 0 ? 0 : traits->host_cpu};
    VEC_EACH (list, &all->lists)
        if ((*list)->need.gpus == need.gpus && (*list)->need.cpu == need.cpu)
            return *list;
    List *list = g_new(List, 1);
    *list = (List){
        .need = need, .sorted = g_new(FreeTime, all->host_count), .by_host = g_new(Time, all->host_count)};
    list->order = (FreeOrder){list->sorted, list->by_host, .id = all->lists.count};
    list_build(all, list);
    return *vec_add(&all->lists) = list;
}

const FreeOrder *free_times_of(FreeTimes *all, const Shape *shape) {
    if (!all->by_shape[shape->id])
        all->by_shape[shape->id] = list_find(all, shape);
    List *list = all->by_shape[shape->id];
    HOST_CHANGES_EACH (host, all->changes, list->seen)
        list_move(all, list, host);
    list->seen = all->changes->count;
    return &list->order;
}
