/* The hardware of a scenario. Every host that can ever exist is here from the start. Nothing changes during a
 * run. */
#pragma once

#include "core/model/host_range.h"
#include "core/model/host_type.h"
#include "core/model/window.h"

typedef uint32_t HostId; /* an index into Cluster.hosts, which is the scenario's order */

#define NO_ID UINT32_MAX

/* A resource is an index into Cluster.resources. The named consumables follow these two. */
enum {
    RESOURCE_CPU,
    RESOURCE_MEM,
    RESOURCE_NAMED,
};

typedef struct {
    const char *name; /* "slots", "mem", or a consumable's own */
    bool shared;      /* the cluster has one stock of it, and hosts have none */
    Amount stock;     /* if shared */
} Resource;

typedef struct {
    const char *name;
    const char *value; /* NULL for a Boolean label */
} Label;

typedef enum {
    SERVES_CONTAINERS,
    SERVES_PASSTHROUGH,
    SERVES_VGPUS,
} GpuWorkload;

typedef enum {
    MIG_OFF,
    MIG_DYNAMIC,
    MIG_STATIC,
} MigMode;

/* An instance of a static layout. */
typedef struct {
    uint8_t compute;
    uint8_t slices; /* a mask of the memory slices that it lies on */
} MigInstance;

typedef struct {
    uint32_t max; /* 0 if the pool is not elastic */
    Time boot, idle, after;
    double price; /* for each instance and hour, on demand; NAN if it is not known */
} Elastic;

/* The machines that a dedicated pool's static instances run on. They are what is billed and what fails. */
typedef struct {
    uint32_t count; /* 0 if the pool is not dedicated */
    const char *profile;
    const char *const *names;
    double price; /* for each dedicated host and hour; NAN if it is not known */
} Dedicated;

typedef struct {
    double price, years; /* of one host; 0 if the pool has no `purchase` */
} Purchase;

typedef struct {
    const char *name;
    /* Its hosts are first .. first + count - 1: static ones, then those added later, then elastic ones. */
    HostId first;
    uint32_t count;
    GpuWorkload serves;
    MigMode mig;
    uint32_t mig_instance_count; /* the layout of every GPU, under MIG_STATIC; by size, then position */
    MigInstance mig_instances[8];
    bool cloud;         /* its hosts are cloud instances */
    double price;       /* for each standing host and hour, a purchase included; NAN if it is not known */
    const char *priced; /* where and when a list price held; NULL if the price is the scenario's own */
    Purchase purchase;
    Elastic elastic;
    Dedicated dedicated;
} Pool;

/* What a host draws, in watts, with none and with all of its GPUs busy. */
typedef struct {
    double idle, peak;
    bool given; /* both are the scenario's own; else see GPU_POWER_SOURCE */
} Power;

typedef struct {
    const char *name;
    uint32_t pool;
    uint32_t type;          /* an index into Cluster.types */
    const Amount *capacity; /* by resource; 0 for shared ones. With no slots the host is closed */
    const Label *labels;
    uint32_t label_count;
    int32_t ncpus;      /* its sockets, cores or threads, as `define_ncpus` says */
    uint32_t dedicated; /* which of its pool's dedicated hosts it runs on, or NO_ID */
    uint32_t domain;    /* an index into Cluster.domains, or NO_ID */
    uint32_t weight;    /* Slurm's Weight: hosts of less are taken first */
    bool elastic;       /* it exists only on demand */
    bool rented;        /* it is elastic, or a cloud instance; the others are owned */
    bool affinity;      /* it takes jobs with affinity[] */
    Time joins;         /* when an event adds it; 0 for the others */
    const Window *window;
    const Power *power; /* NULL if it is not known */
} Host;

/* The level above hosts: an NVLink domain, or one of Slurm's blocks or leaf switches. */
typedef struct {
    const char *name;
    const HostId *hosts; /* ascending; there is at least one */
    uint32_t host_count;
    bool required; /* a job waits rather than straddle more domains than it must */
} Domain;

typedef enum {
    EVENT_DOWN,
    EVENT_STOCKOUT,
} ClusterEventKind;

typedef struct {
    ClusterEventKind kind;
    Time from, to;         /* `to` may be NEVER */
    const uint64_t *hosts; /* EVENT_DOWN: a bitset */
    uint32_t pool;         /* EVENT_STOCKOUT */
} ClusterEvent;

/* A name that stands for hosts: a pool, a host group or a dedicated host. */
typedef struct {
    const char *name;
    const uint64_t *hosts; /* a bitset */
} HostGroup;

typedef struct {
    const HostType *types; /* no two are equal */
    const Pool *pools;
    const Host *hosts;
    const Resource *resources;
    const ClusterEvent *events;
    const HostGroup *groups;
    const Domain *domains; /* in the order of their first hosts */
    uint32_t type_count, pool_count, host_count, resource_count, event_count, group_count, domain_count;
    GHashTable *host_ids; /* name -> HostId + 1 */
    double failures_per_1000_host_days;
    Time repair;
    double energy_price; /* for a kWh */
} Cluster;

static inline const HostType *cluster_host_type(const Cluster *cluster, HostId host) {
    return &cluster->types[cluster->hosts[host].type];
}

/* The host of that name, or NO_ID. */
static inline HostId cluster_host(const Cluster *cluster, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(cluster->host_ids, name)) - 1;
}

/* For an hour; NAN if it is not known. A host on a dedicated host is not billed by itself. */
static inline double cluster_host_price(const Cluster *cluster, HostId host) {
    const Pool *pool = &cluster->pools[cluster->hosts[host].pool];
    return cluster->hosts[host].elastic ? pool->elastic.price : pool->price;
}

/* The default speed of the GPUs that a job's `ran_on` means: of the cluster's first that it matches, since
 * "a100" at a site with PCIe cards means those; else of the model that it spells. NAN if none is sourced. */
double cluster_origin_speed(const Cluster *cluster, const char *ran_on);

/* The label of that name, or NULL. */
const Label *host_label(const Host *host, const char *name);

/* The resource of that name, or NO_ID. */
uint32_t cluster_resource(const Cluster *cluster, const char *name);

/* Adds to a bitset the hosts that a word names: "all", a host, a group, a domain, a range such as "h[01-16]"
 * or a pattern with "*". Returns false if it names none; "all" and a group count even if they are empty. */
bool cluster_select_hosts(const Cluster *cluster, const char *word, uint64_t *hosts);

/* Whether its GPUs can serve MIG instances of that compute size, or with 0 be used without MIG. */
bool pool_suits_mig(const Pool *pool, int32_t compute);
