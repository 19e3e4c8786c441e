/* IBM Cloud's dedicated hosts: their profiles, and how many of them a pool of instances needs. */
#pragma once

#include "core/base/error.h"
#include "core/model/host_type.h"

typedef struct {
    const char *name;
    int64_t vcpus;
    Amount mem_mib; /* or UNLIMITED */
    int64_t gpus;
} HostProfile;

/* The profile of that name, or with NULL that of the instance's class. The error has no place. */
bool host_profile_find(const char *name, const HostType *instance, HostProfile *profile, GError **error);

/* How many such instances one host holds. */
uint32_t host_profile_holds(const HostProfile *profile, const HostType *instance);

static inline uint32_t dedicated_hosts_needed(uint32_t instances, uint32_t per_host) {
    return (instances + per_host - 1) / per_host;
}

/* The count that IBM's Terraform works out. It pools capacity that is really split between hosts, so it can
 * be too small. */
uint32_t dedicated_hosts_by_ibm(const HostProfile *profile, const HostType *instance, uint32_t instances);
