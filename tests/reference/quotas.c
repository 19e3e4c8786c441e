/* "The books" and "Order" of docs/kueue.md, for quotas with no flavors. Under fair sharing no cohort has a
 * parent. */
#include "tests/reference/world.h"

#include <math.h>

#define EACH_AMOUNT(of) for (QuotaAmount of = 0; (of) < QUOTA_AMOUNTS; (of)++)

static const Node *keys_of(const World *world, uint32_t quota) {
    return world->quotas->quotas->items[quota];
}

Amount ref_charge_of(const World *world, JobId job, QuotaAmount of) {
    const Shape *shape = ref_shape(world, job);
    if (!quota_keys_lists(world->quotas, quota_keys_of_job(world->quotas, job), (QuotaColumn){NULL, of}))
        return 0;
    return of == QUOTA_OF_GPUS   ? shape->least_gpus
           : of == QUOTA_OF_CPUS ? shape->least_cpu
                                 : ref_least_mem(world, job);
}

Amount ref_quota_use(const World *world, uint32_t quota, QuotaAmount of, const Entered *entered) {
    Amount use = 0;
    VEC_EACH (run, &world->runs)
        if (!run->over && !run->victim && quota_keys_of_job(world->quotas, run->job) == quota)
            use += ref_charge_of(world, run->job, of);
    for (uint32_t i = 0; entered && i < entered->count; i++)
        if (quota_keys_of_job(world->quotas, entered->jobs[i]) == quota)
            use += ref_charge_of(world, entered->jobs[i], of);
    for (uint32_t member = 0; member < world->quotas->quotas->count; member++) {
        if (world->quotas->parents[member] != quota)
            continue;
        const Amount beyond = ref_quota_use(world, member, of, entered) -
                              quota_keys_kept(world->quotas, member, (QuotaColumn){NULL, of});
        use += MAX(0, beyond);
    }
    return use;
}

Amount ref_quota_borrows(const World *world, uint32_t quota, QuotaAmount of, const Entered *entered) {
    return ref_quota_use(world, quota, of, entered) -
           quota_keys_total(world->quotas, quota, (QuotaColumn){NULL, of});
}

bool ref_lacks_quota(const World *world, JobId job, QuotaAmount of, const Entered *entered) {
    Entered with_job = entered ? *entered : (Entered){0};
    with_job.jobs[with_job.count++] = job;
    for (uint32_t quota = quota_keys_of_job(world->quotas, job); quota != NO_ID;
         quota = world->quotas->parents[quota]) {
        if (ref_quota_use(world, quota, of, &with_job) == ref_quota_use(world, quota, of, entered))
            return false;
        if (ref_quota_borrows(world, quota, of, &with_job) >
            quota_keys_borrowing_limit(world->quotas, quota, (QuotaColumn){NULL, of}))
            return true;
    }
    return false;
}

static bool has_quota(const World *world, JobId job, const Entered *entered) {
    EACH_AMOUNT (of)
        if (ref_lacks_quota(world, job, of, entered))
            return false;
    return true;
}

bool ref_would_borrow(const World *world, uint32_t quota, JobId job) {
    EACH_AMOUNT (of)
        if (ref_charge_of(world, job, of) && ref_quota_borrows(world, quota, of, &(Entered){{job}, 1}) > 0)
            return true;
    return false;
}

float ref_quota_share(const World *world, uint32_t quota, const Entered *entered) {
    const uint32_t parent = world->quotas->parents[quota];
    double share = 0;
    EACH_AMOUNT (of) {
        const Amount borrowed = parent == NO_ID ? 0 : ref_quota_borrows(world, quota, of, entered);
        const Amount most =
            borrowed > 0 ? quota_keys_total(world->quotas, parent, (QuotaColumn){NULL, of}) : 0;
        share = fmax(share, most ? (double)borrowed / (double)most : 0);
    }
    return share ? (float)(share / value_number(keys_of(world, quota), "weight", 1)) : 0;
}

static bool has_quota_beside_claims(const World *world, JobId job);

/* Its first eligible job, or with `with_quota` its first that has quota; or NO_ID. */
static JobId first_job(const World *world, uint32_t quota, bool with_quota) {
    JobId first = NO_ID;
    EACH_JOB (job, world) {
        if (world->results[job].state != JOB_PENDING || !ref_is_eligible(world, job) ||
            quota_keys_of_job(world->quotas, job) != quota)
            continue;
        if ((first == NO_ID ||
             model_class(world->model, job)->priority > model_class(world->model, first)->priority) &&
            (!with_quota || has_quota_beside_claims(world, job)))
            first = job;
    }
    return first;
}

/* The first jobs of the other strict quotas, where they claim their charge. */
static Entered claims_against(const World *world, uint32_t own) {
    Entered claims = {0};
    for (uint32_t quota = 0; quota < world->quotas->quotas->count; quota++) {
        const Node *keys = keys_of(world, quota);
        const JobId first =
            quota != own && value_is(keys, "strict", "true") && !value_is(keys, "reclaim", "any")
                ? first_job(world, quota, false)
                : NO_ID;
        if (first != NO_ID && !ref_would_borrow(world, quota, first))
            claims.jobs[claims.count++] = first;
    }
    return claims;
}

static bool has_quota_beside_claims(const World *world, JobId job) {
    const uint32_t quota = quota_keys_of_job(world->quotas, job);
    const Entered claims = claims_against(world, quota);
    return has_quota(world, job, NULL) &&
           (!ref_would_borrow(world, quota, job) || has_quota(world, job, &claims));
}

bool ref_quota_holds(const World *world, JobId job, bool firmly) {
    const uint32_t quota = world->quotas ? quota_keys_of_job(world->quotas, job) : NO_ID;
    if (quota == NO_ID)
        return false;
    if (value_is(keys_of(world, quota), "strict", "true") && first_job(world, quota, false) != job)
        return true;
    return !firmly && !has_quota_beside_claims(world, job);
}

static uint32_t height_of(const World *world, uint32_t quota) {
    uint32_t height = 0;
    for (uint32_t member = 0; member < world->quotas->quotas->count; member++) {
        const uint32_t above = world->quotas->parents[member] == quota ? 1 + height_of(world, member) : 0;
        height = MAX(height, above);
    }
    return height;
}

typedef struct {
    int64_t level;
    float share;
} QuotaRank;

static QuotaRank rank_of(const World *world, uint32_t own) {
    if (own == NO_ID)
        return (QuotaRank){.level = -1};
    JobId head = first_job(world, own, !value_is(keys_of(world, own), "strict", "true"));
    head = head == NO_ID ? first_job(world, own, false) : head;
    if (head == NO_ID)
        return (QuotaRank){0};
    const Node *fair = ref_scheduler_key(world, "fair_sharing");
    if (fair && !g_str_equal(fair->text, "false"))
        return (QuotaRank){ref_would_borrow(world, own, head),
                           ref_quota_share(world, own, &(Entered){{head}, 1})};
    uint32_t quota = own;
    while (world->quotas->parents[quota] != NO_ID && ref_would_borrow(world, quota, head))
        quota = world->quotas->parents[quota];
    return (QuotaRank){.level = height_of(world, quota)};
}

int ref_compare_quotas(const World *world, JobId job, JobId other) {
    if (!world->quotas || quota_keys_of_job(world->quotas, job) == quota_keys_of_job(world->quotas, other))
        return 0;
    const QuotaRank a = rank_of(world, quota_keys_of_job(world->quotas, job));
    const QuotaRank b = rank_of(world, quota_keys_of_job(world->quotas, other));
    return a.level != b.level ? (a.level > b.level) - (a.level < b.level)
                              : (a.share > b.share) - (a.share < b.share);
}
