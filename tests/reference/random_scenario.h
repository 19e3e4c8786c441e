/* Small, heavily loaded scenarios, drawn from a seed: mixed hosts and requests, many ties, and policies in
 * random combinations. Order, backfill and placement are always drawn. */
#pragma once

#include <stdint.h>

/* A set of these. */
typedef uint64_t Feature;

#define FEATURE(bit) (UINT64_C(1) << (bit))

#define WITH_LSF FEATURE(0)           /* bsub lines beside plain requests */
#define WITH_RARE_LSF FEATURE(1)      /* every span, -n min,max, -x, -m, select[], order[], compounds */
#define WITH_SHARING FEATURE(2)       /* j_exclusive=no and shared MPS daemons */
#define WITH_PIECES FEATURE(3)        /* shares, MIG and vGPUs */
#define WITH_AFFINITY FEATURE(4)      /* affinity[] */
#define WITH_CONSUMABLES FEATURE(5)   /* on hosts, and shared by the cluster */
#define WITH_SPEEDS FEATURE(6)        /* contention, gpu_speed and penalties */
#define WITH_PARTITIONS FEATURE(7)    /* queues with their own hosts */
#define WITH_FAIRSHARE FEATURE(8)     /* for the cluster or one queue */
#define WITH_LIMITS FEATURE(9)        /* on users, queues, projects and hosts */
#define WITH_RESERVE FEATURE(10)      /* and backfill queues */
#define WITH_PREEMPTION FEATURE(11)   /* and checkpoints */
#define WITH_CALENDAR FEATURE(12)     /* windows and advance reservations */
#define WITH_DEPENDENCIES FEATURE(13) /* and arrays */
#define WITH_OUTAGES FEATURE(14)      /* hosts that go down or are added, and checkpoints */
#define WITH_ALL_POLICIES (FEATURE(15) - 1)

/* What the reference does not know: random failures, scoring policies, flavors, nested cohorts, and so on. */
#define WITH_CHANCE FEATURE(15)

#define WITH_SLOTS_ONLY FEATURE(16) /* plain requests are for whole slots only, as in an SWF trace */
#define WITH_MORE_HOSTS FEATURE(17) /* about a dozen, so that the engine indexes them */
#define WITH_MANY_HOSTS FEATURE(18) /* more than fit in one word of a bitset */
#define WITH_GPUS_ONLY FEATURE(19)  /* hosts are all alike, and plain requests are for whole GPUs only */
#define WITH_CLOUD FEATURE(20)      /* elastic pools and dedicated hosts */

#define WITH_LSF_ORDER FEATURE(21)  /* lines, trees of shares, priority over time and APS */
#define WITH_SUSPENSION FEATURE(22) /* with WITH_PREEMPTION: and LSF's choice of victims */
#define WITH_LSF_TIME FEATURE(23)   /* run windows, deadlines, intervals and LSF's reservations */
#define WITH_SLURM_LOOPS FEATURE(24)
#define WITH_MULTIFACTOR FEATURE(25)
#define WITH_TRES_LIMITS FEATURE(26)
#define WITH_QOS_PREEMPTION FEATURE(27)
#define WITH_DOMAINS FEATURE(28)    /* and segments */
#define WITH_HOST_RULES FEATURE(29) /* weights, rented hosts, compute units and Slurm's defaults */
#define WITH_QUOTAS FEATURE(30)
#define WITH_GUARANTEES FEATURE(32)

/* YAML with the features in `always`, and about half of those in `maybe`. Free it with g_free. */
char *random_scenario(uint32_t seed, Feature always, Feature maybe);

/* The same, with any of the features that go together, and those of `also`. */
char *random_mixture(uint32_t seed, Feature also);
