#include "core/model/scenario.h"

#include <string.h>

bool name_set_has(const NameSet *set, const char *name) {
    if (set->except && g_strv_contains(set->except, name))
        return false;
    return set->all || (set->names && g_strv_contains(set->names, name));
}

void scenario_free(Scenario *scenario) {
    if (!scenario)
        return;
    warnings_clear(&scenario->warnings);
    arena_free(scenario->arena);
    g_free(scenario);
}

bool runtime_gpu_speed(const Runtime *runtime, const char *model, double *speed) {
    const GpuSpeed *best = NULL;
    for (uint32_t i = 0; i < runtime->gpu_speed_count; i++) {
        const GpuSpeed *entry = &runtime->gpu_speeds[i];
        if (gpu_model_matches(model, entry->model) && (!best || strlen(entry->model) > strlen(best->model)))
            best = entry;
    }
    *speed = best ? best->speed : 1;
    return best != NULL;
}
