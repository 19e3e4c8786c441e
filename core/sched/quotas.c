#include "core/sched/quotas.h"

typedef struct {
    Amount of[CAP_KINDS];
} Usage;

struct Quotas {
    const Model *model;
    Usage *totals;       /* by quota */
    GHashTable *by_host; /* (quota, host) -> Usage, for those that count each host apart */
};

Quotas *quotas_new(const Model *model) {
    Quotas *quotas = g_new(Quotas, 1);
    *quotas =
        (Quotas){model, g_new0(Usage, model->quota_count), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return quotas;
}

void quotas_free(Quotas *quotas) {
    g_hash_table_destroy(quotas->by_host);
    g_free(quotas->totals);
    g_free(quotas);
}

static void *host_key(const Quotas *quotas, uint32_t quota, HostId host) {
    return GSIZE_TO_POINTER((size_t)quota * quotas->model->scenario->cluster.host_count + host);
}

/* Whether a quota that counts a part on host `on` counts one on `other` on the same counter. */
static bool counts_together(const Quota *quota, HostId on, HostId other) {
    return (!quota->hosts || bitset_has(quota->hosts, other)) && (!quota->per_host || on == other);
}

static void usage_add(Usage *usage, const Part *part, int32_t sign) {
    usage->of[CAP_GPUS] += sign * part->gpu_amount;
    usage->of[CAP_SLOTS] += sign * part->cpu;
    usage->of[CAP_MEM] += sign * part->mem;
}

static bool usage_passes(const Usage *usage, const Usage *more, const Quota *quota) {
    for (int kind = 0; kind < CAP_KINDS; kind++)
        if (more->of[kind] > 0 && usage->of[kind] + more->of[kind] > quota->caps[kind])
            return true;
    return false;
}

static void quota_record(Quotas *quotas, uint32_t id, const Placement *placement, int32_t sign) {
    const Quota *quota = &quotas->model->quotas[id];
    VEC_EACH (part, placement) {
        if (!counts_together(quota, part->host, part->host))
            continue;
        void *key = host_key(quotas, id, part->host);
        Usage *usage = quota->per_host ? g_hash_table_lookup(quotas->by_host, key) : &quotas->totals[id];
        if (!usage)
            g_hash_table_insert(quotas->by_host, key, usage = g_new0(Usage, 1));
        usage_add(usage, part, sign);
        const Part *first = placement->items;
        while (!counts_together(quota, part->host, first->host))
            first++;
        usage->of[CAP_JOBS] += first == part ? sign : 0;
        if (quota->per_host && usage->of[CAP_JOBS] == 0 && usage->of[CAP_SLOTS] == 0)
            g_hash_table_remove(quotas->by_host, key);
    }
}

void quotas_record(Quotas *quotas, const JobClass *class, const Placement *placement, int32_t sign) {
    for (uint32_t i = 0; i < class->quota_count; i++)
        quota_record(quotas, class->quotas[i], placement, sign);
}

uint32_t quotas_blocker(const Quotas *quotas, const Quotas *more, const JobClass *class,
                        const Demand *demand) {
    const Shape *shape = demand->shape;
    for (const uint32_t *id = class->quotas; class->quota_count && id < class->quotas + class->quota_count;
         id++) {
        const Quota *quota = &quotas->model->quotas[*id];
        const Amount mem = quota->caps[CAP_MEM] == UNLIMITED ? 0 : shape_least_mem(shape, demand->mem);
        const Usage least = {{[CAP_GPUS] = shape->least_gpus,
                              [CAP_SLOTS] = shape->least_cpu,
                              [CAP_MEM] = mem,
                              [CAP_JOBS] = 1}};
        Usage usage = quotas->totals[*id];
        for (int kind = 0; more && kind < CAP_KINDS; kind++)
            usage.of[kind] += more->totals[*id].of[kind];
        if (!quota_is_local(quota) && usage_passes(&usage, &least, quota))
            return *id;
    }
    return NO_ID;
}

uint32_t quotas_refuser(const Quotas *quotas, const JobClass *class, const Placement *so_far,
                        const Part *part) {
    static const Usage none;
    for (const uint32_t *id = class->quotas; class->quota_count && id < class->quotas + class->quota_count;
         id++) {
        const Quota *quota = &quotas->model->quotas[*id];
        if (!counts_together(quota, part->host, part->host))
            continue;
        Usage job = {{[CAP_JOBS] = 1}};
        usage_add(&job, part, 1);
        VEC_EACH (earlier, so_far)
            if (counts_together(quota, part->host, earlier->host))
                usage_add(&job, earlier, 1);
        const Usage *usage = quota->per_host
                                 ? g_hash_table_lookup(quotas->by_host, host_key(quotas, *id, part->host))
                                 : &quotas->totals[*id];
        if (usage_passes(usage ? usage : &none, &job, quota))
            return *id;
    }
    return NO_ID;
}
