#include "topologies/dedicated.h"

#include "core/base/suggest.h"

#include <string.h>

/* From IBM Cloud's documentation, "Dedicated host profiles". None has GPUs. */
static const struct {
    const char *name;
    int64_t vcpus, mem_gib;
    const char *classes; /* of the instances that it takes, each between spaces */
} profiles[] = {
    {"cx2-host-152x304", 152, 304, " cx2 "},
    {"cx2d-host-152x304", 152, 304, " cx2d "},
    {"bx2-host-152x608", 152, 608, " bx2 "},
    {"bx2d-host-152x608", 152, 608, " bx2d "},
    {"mx2-host-152x1216", 152, 1216, " mx2 "},
    {"mx2d-host-152x1216", 152, 1216, " mx2d "},
    {"bx2a-host-228x912", 228, 912, " bx2a "},
    {"cx3d-host-176x440", 176, 440, " cx3d "},
    {"bx3d-host-176x880", 176, 880, " bx3d "},
    {"mx3d-host-176x1760", 176, 1760, " mx3d "},
    {"bx4d-host-372x1442", 372, 1442, " bx4 bx4d cx4 cx4d mx4 mx4d "},
    {"vx2d-host-176x2464", 176, 2464, " vx2d "},
    {"vx3d-host-176x2816", 176, 2816, " vx3d "},
    {"ux2d-host-200x5600", 200, 5600, " ux2d "},
};

/* The index of the profile for an instance's class, which is its name up to the hyphen; or -1. */
static int class_profile(const HostType *instance) {
    g_autofree char *class = g_strdup_printf(" %.*s ", (int)strcspn(instance->name, "-"), instance->name);
    for (int i = 0; i < (int)G_N_ELEMENTS(profiles); i++)
        if (strstr(profiles[i].classes, class))
            return i;
    return -1;
}

bool host_profile_find(const char *name, const HostType *instance, HostProfile *profile, GError **error) {
    const int own = class_profile(instance);
    int found = name ? -1 : own;
    Suggestion suggestion = {.typed = name};
    for (int i = 0; name && i < (int)G_N_ELEMENTS(profiles); i++) {
        suggestion_offer(&suggestion, profiles[i].name);
        found = g_ascii_strcasecmp(name, profiles[i].name) == 0 ? i : found;
    }
    if (name && found < 0)
        return fail(error, STATUS_BAD_INPUT, "no dedicated-host profile is named '%s'; did you mean '%s'?",
                    name, suggestion.nearest);
    if (found < 0 || instance->gpu_count > 0)
        return fail(
            error, STATUS_BAD_INPUT,
            "IBM lists no dedicated-host profile for %s%s; give dedicated.profile: {vcpus, mem, gpus}",
            instance->name, instance->gpu_count > 0 ? ", or for any instance with GPUs" : "");
    if (own >= 0 && own != found)
        return fail(error, STATUS_BAD_INPUT, "a dedicated host takes only its own class: %s goes on %s",
                    instance->name, profiles[own].name);
    *profile = (HostProfile){profiles[found].name, profiles[found].vcpus, profiles[found].mem_gib * 1024, 0};
    return true;
}

enum {
    DIMENSIONS = 3
};

/* What a host has and an instance needs of vCPUs, memory and GPUs. A need of 0 sets no bound. */
typedef struct {
    int64_t has[DIMENSIONS], needs[DIMENSIONS];
} Fit;

static Fit fit_of(const HostProfile *profile, const HostType *instance) {
    const bool bounded = profile->mem_mib != UNLIMITED && instance->mem_mib != UNLIMITED;
    return (Fit){{profile->vcpus, profile->mem_mib, profile->gpus},
                 {(int64_t)instance->sockets * instance->cores_per_socket * instance->threads_per_core,
                  bounded ? instance->mem_mib : 0, instance->gpu_count}};
}

uint32_t host_profile_holds(const HostProfile *profile, const HostType *instance) {
    const Fit fit = fit_of(profile, instance);
    int64_t holds = MAX_HOSTS;
    for (int i = 0; i < DIMENSIONS; i++)
        if (fit.needs[i] > 0)
            holds = MIN(holds, fit.has[i] / fit.needs[i]);
    return (uint32_t)holds;
}

uint32_t dedicated_hosts_by_ibm(const HostProfile *profile, const HostType *instance, uint32_t instances) {
    const Fit fit = fit_of(profile, instance);
    Integral hosts = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        if (fit.needs[i] > 0)
            hosts = MAX(hosts, ((Integral)instances * fit.needs[i] + fit.has[i] - 1) / fit.has[i]);
    return (uint32_t)hosts;
}
