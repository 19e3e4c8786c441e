/* Which GPUs a request may use, and in what way. */
#include "sim/bind/draft.h"

#include "core/base/bitset.h"
#include "core/base/parse.h"

#include <stdlib.h>
#include <string.h>

/* What the conditions on a single GPU look at. */
typedef struct {
    const GpuReq *req;
    char **models; /* a plain request's, any of which will do */
    const char *vgpu;
    int32_t vgpus;
} Wanted;

typedef bool GpuTest(const Gpu *gpu, const Wanted *wanted);

/* What a pool must be for. It has no padding. */
typedef struct {
    GpuWorkload serves;
    int32_t mig_compute;
} PoolUse;

static bool gpu_exists(const Gpu *gpu G_GNUC_UNUSED, const Wanted *wanted G_GNUC_UNUSED) {
    return true;
}

static bool gpu_is_listed(const Gpu *gpu, const Wanted *wanted) {
    for (char **model = wanted->models; *model; model++)
        if (gpu_model_matches(gpu->model, g_strstrip(*model)))
            return true;
    return false;
}

static bool gpu_has_vendor(const Gpu *gpu, const Wanted *wanted) {
    return gpu->vendor == wanted->req->gvendor;
}

/* The vendor of a model that the catalogue lacks is not known. */
static bool gpu_may_have_vendor(const Gpu *gpu, const Wanted *wanted) {
    return gpu->vendor == VENDOR_OTHER || gpu_has_vendor(gpu, wanted);
}

/* A driver reports a little less than the size that a GPU is sold with, so a tenth either way matches. */
static bool gpu_has_model(const Gpu *gpu, const Wanted *wanted) {
    const Amount size = wanted->req->gmodel.mib;
    return gpu_model_matches(gpu->model, wanted->req->gmodel.name) &&
           (size == 0 || llabs(gpu->mem_mib - size) <= size / 10);
}

static bool gpu_has_mig(const Gpu *gpu, const Wanted *wanted) {
    return gpu_mig_by_size(gpu, wanted->req->mig.gi) != NULL;
}

static bool gpu_has_memory(const Gpu *gpu, const Wanted *wanted) {
    const MigProfile *part = wanted->req->mig.gi ? gpu_mig_by_size(gpu, wanted->req->mig.gi) : NULL;
    return (part ? gpu->mem_mib * part->width / gpu->mig->width : gpu->mem_mib) >= wanted->req->gmem_mib;
}

static bool gpu_has_vgpu(const Gpu *gpu, const Wanted *wanted) {
    return gpu_vgpu_count(gpu, wanted->vgpu) == wanted->vgpus;
}

static bool host_has_gpus(const Cluster *cluster, HostId host, const void *allowed) {
    return ((const uint32_t *)allowed)[cluster->hosts[host].type] != 0;
}

static bool host_serves(const Cluster *cluster, HostId host, const void *use) {
    return cluster->pools[cluster->hosts[host].pool].serves == ((const PoolUse *)use)->serves;
}

static bool host_suits_mig(const Cluster *cluster, HostId host, const void *use) {
    return pool_suits_mig(&cluster->pools[cluster->hosts[host].pool], ((const PoolUse *)use)->mig_compute);
}

/* Keeps the GPUs that pass a test, and the hosts that still have one. */
static bool narrow_gpus(Draft *draft, GpuTest *test, const Wanted *wanted, Chunk *chunk) {
    const Cluster *cluster = draft->binder->cluster;
    uint32_t *allowed = arena_array(draft->scratch, uint32_t, cluster->type_count);
    for (uint32_t type = 0; type < cluster->type_count; type++) {
        const HostType *host = &cluster->types[type];
        MASK_EACH (gpu, chunk->gpu.allowed ? chunk->gpu.allowed[type] : mask_first(host->gpu_count))
            allowed[type] |= (uint32_t)test(&host->gpus[gpu], wanted) << gpu;
    }
    chunk->gpu.allowed = binder_copy(draft->binder, allowed, cluster->type_count, sizeof *allowed);
    return draft_narrow(
        draft, &chunk->hosts,
        host_sets_where(draft->binder->sets, host_has_gpus, allowed, cluster->type_count * sizeof *allowed));
}

static bool narrow_by_options(Draft *draft, const GpuReq *req, Chunk *chunk) {
    static const struct {
        GpuOption option;
        GpuTest *test;
    } conditions[] = {{GPU_GVENDOR, gpu_has_vendor},
                      {GPU_GMODEL, gpu_has_model},
                      {GPU_MIG, gpu_has_mig},
                      {GPU_GMEM, gpu_has_memory}};
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        const GpuOption option = conditions[i].option;
        if (req->from[option] == LEVEL_NONE ||
            narrow_gpus(draft, conditions[i].test, &(Wanted){.req = req}, chunk))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        gpu_option_print(req, option, value);
        return draft_refuse(draft, "no GPU that it may use meets %s=%s", gpu_option_name(option), value->str);
    }
    return true;
}

/* A job that the log shows to have run had the site's GPUs, whoever made them. */
static bool narrow_by_default_vendor(Draft *draft, const GpuReq *req, Chunk *chunk) {
    const PlacementRules *rules = draft->binder->scenario->placement_rules;
    if (!rules->has_default_vendor || !draft->request->bsub || req->from[GPU_GVENDOR] != LEVEL_NONE)
        return true;
    Chunk narrowed = *chunk;
    const GpuReq usual = {.gvendor = rules->default_vendor};
    if (narrow_gpus(draft, gpu_may_have_vendor, &(Wanted){.req = &usual}, &narrowed))
        *chunk = narrowed;
    else if (!binder_has_history(draft->binder))
        return draft_refuse(draft,
                            "it gives no gvendor, and no GPU that it may use is of the default vendor");
    return true;
}

static bool host_has_gres_type(const Cluster *cluster, HostId host, const void *type) {
    const Label *label = host_label(&cluster->hosts[host], "gres_type");
    return label && label->value && g_ascii_strcasecmp(label->value, type) == 0;
}

static bool host_may_have_gres_type(const Cluster *cluster, HostId host, const void *type) {
    return !host_label(&cluster->hosts[host], "gres_type") || host_has_gres_type(cluster, host, type);
}

/* Slurm matches its types exactly, so where `a100` is one, it does not stand for `a100_80gb` too. */
static bool narrow_by_gres_types(Draft *draft, char **models, Chunk *chunk) {
    HostSets *sets = draft->binder->sets;
    const HostSet *hosts = NULL;
    for (; *models; models++) {
        const size_t size = strlen(g_strstrip(*models)) + 1;
        if (host_set_size(host_sets_where(sets, host_has_gres_type, *models, size)) == 0)
            return true;
        hosts = host_sets_or(sets, hosts, host_sets_where(sets, host_may_have_gres_type, *models, size));
    }
    return draft_narrow(draft, &chunk->hosts, hosts);
}

static bool narrow_by_models(Draft *draft, Chunk *chunk) {
    const char *text = draft->gpu_models
                           ? draft->gpu_models
                           : names_text(draft->binder->workload->names, draft->request->gpu_model);
    g_auto(GStrv) models = g_strsplit(text, "|", -1);
    return !*text ||
           (narrow_gpus(draft, gpu_is_listed, &(Wanted){.models = models}, chunk) &&
            narrow_by_gres_types(draft, models, chunk)) ||
           draft_refuse(draft, "no GPU that it may use is of model %s", text);
}

static bool narrow_by_pools(Draft *draft, PoolUse use, Chunk *chunk) {
    static const char *const workloads[] = {[SERVES_CONTAINERS] = "container",
                                            [SERVES_PASSTHROUGH] = "vm-passthrough",
                                            [SERVES_VGPUS] = "vm-vgpu"};
    HostSets *sets = draft->binder->sets;
    if (!draft_narrow(draft, &chunk->hosts, host_sets_where(sets, host_serves, &use, sizeof use)))
        return draft_refuse(draft, "no GPU that it may use is in a pool with gpu_workload: %s",
                            workloads[use.serves]);
    if (draft_narrow(draft, &chunk->hosts, host_sets_where(sets, host_suits_mig, &use, sizeof use)))
        return true;
    return use.mig_compute
               ? draft_refuse(draft, "mig=%d needs a pool with mig: dynamic, or with such an instance",
                              use.mig_compute)
               : draft_refuse(draft, "every GPU that it may use is divided into MIG instances");
}

/* A profile names a model and a size, so every GPU that has it holds as many. */
static bool need_vgpu(Draft *draft, const char *profile, Chunk *chunk) {
    const Cluster *cluster = draft->binder->cluster;
    Wanted wanted = {.vgpu = profile};
    for (uint32_t type = 0; type < cluster->type_count; type++)
        if (host_set_count_of_type(chunk->hosts, type))
            MASK_EACH (gpu, chunk->gpu.allowed[type])
                wanted.vgpus = MAX(wanted.vgpus, gpu_vgpu_count(&cluster->types[type].gpus[gpu], profile));
    if (wanted.vgpus == 0 || !narrow_gpus(draft, gpu_has_vgpu, &wanted, chunk))
        return draft_refuse(draft, "no GPU that it may use has the vGPU profile %s", profile);
    chunk->gpu.use = USE_VGPU;
    chunk->gpu.vgpus = wanted.vgpus;
    chunk->gpu.portion = GPU_WHOLE / wanted.vgpus;
    return true;
}

/* How whole GPUs or MIG instances are shared. */
static void need_sharing(const GpuReq *req, const SchedulerSettings *policy, GpuNeed *need) {
    if (req->mig.gi)
        need->use = USE_MIG;
    else if (!req->j_exclusive)
        need->use = USE_SHARED;
    else
        need->use = req->mps.shared ? USE_MPS : USE_EXCLUSIVE;
    need->mig_compute = req->mig.gi;
    need->gmem_mib = req->mig.gi ? 0 : req->gmem_mib;
    need->exclusive_process = req->exclusive_process;
    need->mps = req->mps.scope;
    need->mps_shared = req->mps.shared;
    need->joiner = (need->use == USE_SHARED && req->gpack) || (req->mps.shared && policy->mps_prefer_join);
}

bool draft_gpus(Draft *draft, const GpuReq *req, Chunk *chunk) {
    const char *vm = names_text(draft->binder->workload->names, draft->request->vm);
    const int64_t milli = draft->request->gpu_milli;
    const bool share = milli > 0 && milli < MILLI;
    const GpuWorkload serves = !*vm                                         ? SERVES_CONTAINERS
                               : g_ascii_strcasecmp(vm, "passthrough") == 0 ? SERVES_PASSTHROUGH
                                                                            : SERVES_VGPUS;
    if (*vm && share)
        return draft_refuse(draft, "a virtual machine cannot have a share of a GPU");
    /* Shares and virtual machines have their own way of holding a GPU, whatever the levels say. */
    GpuReq own = *req;
    if (*vm || share) {
        own.from[GPU_MIG] = LEVEL_NONE;
        own.mig.gi = 0;
    }
    if (!narrow_gpus(draft, gpu_exists, NULL, chunk))
        return draft_refuse(draft, "no host that it may use has GPUs");
    if (!narrow_by_models(draft, chunk) || !narrow_by_options(draft, &own, chunk) ||
        !narrow_by_default_vendor(draft, &own, chunk) ||
        !narrow_by_pools(draft, (PoolUse){serves, own.mig.gi}, chunk))
        return false;

    GpuNeed *need = &chunk->gpu;
    need->near_cores =
        chunk_binds_cores(chunk) && (req->aff || req->from[GPU_AFF] == LEVEL_NONE) && !req->block;
    if (serves == SERVES_VGPUS)
        return need_vgpu(draft, vm, chunk);
    if (share) {
        need->use = USE_FRACTION;
        need->portion = milli * GPU_MILLI;
        return true;
    }
    need->tile = req->gtile;
    if (need->tile && !req->mig.gi) {
        need->prefers_near = need->near_cores;
        need->near_cores = false;
    }
    need->linked = req->glink || req->nvlink;
    if (serves == SERVES_PASSTHROUGH)
        need->use = USE_EXCLUSIVE;
    else
        need_sharing(req, &draft->binder->scenario->policy, need);
    return true;
}

int32_t gpu_need_most(const GpuNeed *need, const Cluster *cluster, uint32_t type, bool linked) {
    const HostType *host = &cluster->types[type];
    const uint32_t allowed = need->allowed[type];
    const int32_t gpus = linked ? host_type_most_connected(host, allowed) : mask_count(allowed);
    if (need->use != USE_MIG || !allowed)
        return gpus;
    const Gpu *gpu = &host->gpus[__builtin_ctz(allowed)];
    return gpus * mask_count(gpu_mig_by_size(gpu, need->mig_compute)->starts);
}

bool draft_refuse_gpus(Draft *draft, bool for_links) {
    return for_links
               ? draft_refuse(draft, "no host that it may use has that many GPUs linked together (glink)")
               : draft_refuse(draft, "it needs more GPUs than the hosts that it may use can give");
}
