/* What the tests of workloads share. A workload is compared as the native CSV that it writes. */
#pragma once

#include "tests/support/support.h"
#include "workloads/workloads.h"

/* `section` is the YAML of a scenario's `workload`. */
static inline Workload *try_load(const char *section, bool every_row, GError **error) {
    g_autoptr(Node) tree = yaml_read_text(section, "s.yaml", NULL);
    cr_assert(tree, "%s", section);
    return workload_load(tree, 1, every_row, error);
}

static inline Workload *load(const char *section) {
    GError *error = NULL;
    Workload *workload = try_load(section, false, &error);
    cr_assert(workload, "%s", error->message);
    return workload;
}

/* A section that names a file `t` with this text, and has these keys too. It lasts until the next call. */
static inline const char *trace_with(const char *text, const char *keys) {
    static char section[4096];
    g_snprintf(section, sizeof section, "{trace: '%s', %s}", scratch_file("t", text), keys);
    return section;
}

static inline const char *trace(const char *text) {
    return trace_with(text, "");
}

/* The CSV, and then a line for each reason for skipping. Free it with g_free. */
static inline char *workload_text(const Workload *workload) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    workload_write_csv(workload, stream);
    VEC_EACH (skipped, &workload->skipped)
        fprintf(stream, "%d %s\n", (int)skipped->count, skipped->reason);
    fclose(stream);
    return text;
}

static inline void assert_loads_as(const char *section, const char *wanted) {
    g_autoptr(Workload) workload = load(section);
    g_autofree char *text = workload_text(workload);
    cr_assert_str_eq(text, wanted, "got:\n%swanted:\n%s", text, wanted);
}

static inline void assert_load_fails(const char *section, const char *part) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(try_load(section, false, &error), "%s was taken", section);
    cr_assert_eq(error->code, STATUS_BAD_INPUT);
    assert_contains(error->message, part);
}

static inline void assert_load_warns(const char *section, const char *part) {
    g_autoptr(Workload) workload = load(section);
    cr_assert_gt(workload->warnings.count, 0);
    assert_contains(workload->warnings.items[0], part);
}
