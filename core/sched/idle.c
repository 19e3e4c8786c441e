/* Why GPUs are idle. A partition's take the cause of its first GPU job. If it has none, they are fenced where
 * a job that waits in another partition could run on them. */
#include "core/sched/internal.h"

struct Fences {
    HostId *cell_hosts; /* by cell: one of its hosts, or NO_ID */
    uint64_t *
        *cells; /* by shape: a bitset of the cells where only its queue keeps it from running; once known */
    uint64_t *wanted; /* scratch space: such a bitset */
    uint32_t shape_count;
};

Fences *fences_new(const Model *model) {
    const Cluster *cluster = &model->scenario->cluster;
    bool fenced = false;
    for (HostId host = 0; host < cluster->host_count; host++)
        fenced |= model->host_partition[host] != 0;
    if (!fenced)
        return NULL;
    Fences *fences = g_new(Fences, 1);
    *fences = (Fences){g_new(HostId, model->cell_count), g_new0(uint64_t *, model->shape_count),
                       bitset_new(model->cell_count), model->shape_count};
    memset(fences->cell_hosts, UINT8_MAX, model->cell_count * sizeof(HostId));
    for (HostId host = 0; host < cluster->host_count; host++)
        fences->cell_hosts[model->host_cell[host]] = host;
    return fences;
}

void fences_free(Fences *fences) {
    if (!fences)
        return;
    for (uint32_t shape = 0; shape < fences->shape_count; shape++)
        g_free(fences->cells[shape]);
    g_free(fences->cell_hosts);
    g_free(fences->cells);
    g_free(fences->wanted);
    g_free(fences);
}

static bool pool_could_serve(const Cluster *cluster, HostId host, const Chunk *chunk) {
    const Pool *pool = &cluster->pools[cluster->hosts[host].pool];
    return pool->serves == cluster->pools[cluster->hosts[chunk->hosts->first].pool].serves &&
           pool_suits_mig(pool, chunk->gpu.mig_compute);
}

/* Whether an idle host is of a kind that could take some of a job's GPUs, were it among the job's hosts. */
static bool host_could_serve(Scheduler *scheduler, const Shape *shape, HostId id) {
    const HostState *host = cluster_state_host(scheduler->idle, id);
    const Demand demand = {shape, .job = NO_ID, .counting = COUNTING_GPUS};
    SHAPE_EACH_CHUNK (chunk, shape) {
        const Ask ask = place_ask_again(scheduler->placer, scheduler->idle, &demand,
                                        &(Allocation){chunk, id, .first = true});
        /* With more hosts it could spread its tasks, although it has only one now. */
        const int32_t tasks =
            chunk->span == SPAN_ONE || chunk->span == SPAN_TILE ? chunk_least_tasks(chunk) : 1;
        if (chunk->gpu.use != USE_IDLE && pool_could_serve(&scheduler->model->scenario->cluster, id, chunk) &&
            host_room(host, &ask, tasks, tasks) > 0)
            return true;
    }
    return false;
}

/* A job that keeps itself off hosts of its own queue that could serve it may not want others either. */
static bool picks_its_hosts(Scheduler *scheduler, const EqClass *eq) {
    const Shape *shape = eq->class->shape;
    const uint64_t *allowed = scheduler->model->scenario->queues[eq->class->queue].hosts;
    for (uint32_t cell = 0; cell < scheduler->model->cell_count; cell++) {
        const HostId host = scheduler->fences->cell_hosts[cell];
        if (host != NO_ID && bitset_has(allowed, host) && !bitset_has(shape->hosts->bits, host) &&
            host_could_serve(scheduler, shape, host))
            return true;
    }
    return false;
}

static const uint64_t *fenced_cells(Scheduler *scheduler, const EqClass *eq) {
    const Model *model = scheduler->model;
    uint64_t **cells = &scheduler->fences->cells[eq->class->shape->id];
    if (*cells)
        return *cells;
    *cells = bitset_new(model->cell_count);
    const bool picks = picks_its_hosts(scheduler, eq);
    for (uint32_t cell = 0; !picks && cell < model->cell_count; cell++) {
        const HostId host = scheduler->fences->cell_hosts[cell];
        if (host != NO_ID && model->host_partition[host] != eq->partition &&
            host_could_serve(scheduler, eq->class->shape, host))
            bitset_add(*cells, cell);
    }
    return *cells;
}

static Amount fenced_gpus(Scheduler *scheduler) {
    const Model *model = scheduler->model;
    const Fences *fences = scheduler->fences;
    const uint32_t words = bitset_words(model->cell_count);
    memset(fences->wanted, 0, words * sizeof *fences->wanted);
    for (uint32_t partition = 0; partition < model->partition_count; partition++)
        VEC_EACH (eq, &scheduler->pending.active[partition]) {
            if ((*eq)->eligible == 0 || !(*eq)->has_gpus)
                continue;
            const uint64_t *cells = fenced_cells(scheduler, *eq);
            for (uint32_t word = 0; word < words; word++)
                fences->wanted[word] |= cells[word];
        }
    Amount sum = 0;
    BITSET_EACH (cell, fences->wanted, model->cell_count) {
        const uint32_t partition = model->host_partition[fences->cell_hosts[cell]];
        if (partition == NO_ID || scheduler->partitions[partition].idle_cause == CAUSE_NO_DEMAND)
            sum += scheduler->state->cells[cell].gpus;
    }
    return sum;
}

static void partition_judge(Scheduler *scheduler, uint32_t id) {
    Partition *partition = &scheduler->partitions[id];
    scheduler->idle_gpus[partition->idle_cause] -= partition->idle_gpus;
    scheduler->idle_for_domains -= partition->wants_domain ? partition->idle_gpus : 0;
    partition->idle_gpus = scheduler->state->partitions[id].gpus;
    if (partition->head_stale)
        partition->first_gpu_job =
            partition->idle_gpus > 0 ? pending_first_gpu_job(&scheduler->pending, id) : NO_ID;
    partition->idle_cause_stale = partition->head_stale = false;
    const JobId first = partition->first_gpu_job;
    partition->idle_cause = first == NO_ID ? CAUSE_NO_DEMAND : job_cause(scheduler, first);
    partition->wants_domain = false;
    if (partition->idle_cause == CAUSE_FRAGMENTED && scheduler->state->domains) {
        const Demand demand = demand_of(scheduler->model, first);
        partition->wants_domain = place_wants_domain(scheduler->placer, scheduler->state, &demand);
    }
    scheduler->idle_gpus[partition->idle_cause] += partition->idle_gpus;
    scheduler->idle_for_domains += partition->wants_domain ? partition->idle_gpus : 0;
}

void scheduler_split_idle(Scheduler *scheduler, Amount idle[CAUSES]) {
    while (scheduler->stale_causes.count > 0)
        partition_judge(scheduler, scheduler->stale_causes.items[--scheduler->stale_causes.count]);
    if (scheduler->fences)
        scheduler->idle_gpus[CAUSE_FENCED] = fenced_gpus(scheduler);
    /* That includes the hosts that no queue may use. */
    idle[CAUSE_NO_DEMAND] = scheduler->state->total.gpus - scheduler->state->total.gpus_held;
    for (int cause = CAUSE_NO_DEMAND + 1; cause < CAUSES; cause++) {
        idle[cause] = scheduler->idle_gpus[cause];
        idle[CAUSE_NO_DEMAND] -= idle[cause];
    }
}

Amount scheduler_idle_for_domains(const Scheduler *scheduler) {
    return scheduler->idle_for_domains;
}
