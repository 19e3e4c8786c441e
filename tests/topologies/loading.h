/* What the tests of host types share. */
#pragma once

#include "tests/support/support.h"
#include "topologies/topologies.h"

typedef struct {
    HostType type;
    Listing listing;
    char warnings[2048], error[1024];
} Loaded;

static inline Loaded try_load(const char *yaml) {
    Loaded loaded = {0};
    g_autoptr(Node) node = yaml_read_text(yaml, "s.yaml", NULL);
    g_auto(Warnings) warnings = {0};
    g_autoptr(GError) error = NULL;
    if (!host_type_load(node, &loaded.type, &loaded.listing, &warnings, &error))
        g_strlcpy(loaded.error, error->message, sizeof loaded.error);
    for (size_t i = 0; i < warnings.count; i++)
        g_strlcat(loaded.warnings, warnings.items[i], sizeof loaded.warnings);
    return loaded;
}

static inline Loaded load(const char *yaml) {
    const Loaded loaded = try_load(yaml);
    cr_assert_str_empty(loaded.error, "%s", loaded.error);
    return loaded;
}

static inline void assert_fails(const char *yaml, const char *part) {
    const Loaded loaded = try_load(yaml);
    assert_contains(loaded.error, part);
}

static inline void assert_sockets(const HostType *type, const char *wanted) {
    char sockets[MAX_HOST_GPUS + 1] = {0};
    for (int i = 0; i < type->gpu_count; i++)
        sockets[i] = (char)('0' + type->gpus[i].socket);
    cr_assert_str_eq(sockets, wanted);
}
