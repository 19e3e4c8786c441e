/* The same agreement, under the policies of LSF, Slurm and Kueue. */
#include "tests/reference/random_scenario.h"
#include "tests/reference/seeds.h"
#include "tests/support/support.h"

Test(sites, lsf_order) {
    seeds_agree(WITH_LSF_ORDER,
                WITH_LSF | WITH_RARE_LSF | WITH_FAIRSHARE | WITH_PREEMPTION | WITH_PARTITIONS);
}

Test(sites, lsf_suspension) {
    seeds_agree(WITH_PREEMPTION | WITH_SUSPENSION,
                WITH_LSF | WITH_LIMITS | WITH_CONSUMABLES | WITH_SPEEDS | WITH_OUTAGES);
}

Test(sites, lsf_time) {
    seeds_agree(WITH_LSF_TIME, WITH_LSF | WITH_CALENDAR | WITH_RESERVE | WITH_PARTITIONS);
}

Test(sites, slurm_loops) {
    seeds_agree(WITH_SLURM_LOOPS, WITH_PARTITIONS | WITH_LIMITS | WITH_OUTAGES);
}

Test(sites, slurm_priority) {
    seeds_agree(WITH_MULTIFACTOR, WITH_PARTITIONS | WITH_OUTAGES);
}

Test(sites, slurm_limits) {
    seeds_agree(WITH_TRES_LIMITS, WITH_PARTITIONS | WITH_OUTAGES);
}

Test(sites, slurm_preemption) {
    seeds_agree(WITH_QOS_PREEMPTION, WITH_PARTITIONS | WITH_SPEEDS);
}

Test(sites, slurm_together) {
    seeds_agree(WITH_SLURM_LOOPS,
                WITH_MULTIFACTOR | WITH_TRES_LIMITS | WITH_QOS_PREEMPTION | WITH_PARTITIONS);
}

Test(sites, host_rules) {
    seeds_agree(WITH_HOST_RULES, WITH_LSF | WITH_PARTITIONS);
}

Test(sites, domains) {
    seeds_agree(WITH_DOMAINS, WITH_PREEMPTION | WITH_OUTAGES);
}

Test(sites, mig_and_gtile_with_affinity) {
    seeds_agree(WITH_LSF | WITH_AFFINITY | WITH_PIECES, 0);
}

Test(sites, quotas) {
    seeds_agree(WITH_QUOTAS, WITH_PARTITIONS | WITH_OUTAGES);
}

Test(sites, guarantees) {
    seeds_agree(WITH_GUARANTEES, WITH_LSF | WITH_OUTAGES);
}

Test(sites, any_mixture) {
    for (uint32_t seed = seeds_first(); seed < seeds_first() + seeds_count() / 3; seed++) {
        g_autofree char *yaml = random_mixture(seed, 0);
        seeds_check(yaml, against_reference);
    }
}
