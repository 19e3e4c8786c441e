#include "tests/support/support.h"

#include "core/base/arena.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>

/* Criterion gives each test a process of its own, so these belong to one test. */
static Arena *kept;
static const char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void clean_up(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(kept);
}

static Arena *test_arena(void) {
    if (!kept) {
        kept = arena_new();
        folder = arena_own(kept, g_dir_make_tmp("gpuqsim-test-XXXXXX", NULL), g_free);
        cr_assert(folder && atexit(clean_up) == 0);
    }
    return kept;
}

const char *scratch_path(const char *name) {
    Arena *arena = test_arena();
    return arena_own(arena, g_canonicalize_filename(name, folder), g_free);
}

const char *scratch_file(const char *name, const char *text) {
    const char *path = scratch_path(name);
    g_autofree char *parent = g_path_get_dirname(path);
    cr_assert(g_mkdir_with_parents(parent, 0700) == 0);
    cr_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    return path;
}

const char *scratch_read(const char *name) {
    char *text = NULL;
    cr_assert(g_file_get_contents(scratch_path(name), &text, NULL, NULL), "cannot read %s", name);
    return arena_own(test_arena(), text, g_free);
}

const char *shared_path(const char *name) {
    const char *path = arena_printf(test_arena(), SOURCE_DIR "/../shared/%s", name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fprintf(stderr, "skipped: ../shared/%s is absent\n", name);
        cr_skip_test("../shared is absent");
    }
    return path;
}

static Ran shell_line(const char *line) {
    g_autofree char *programs = g_path_get_dirname(PROGRAM);
    g_autofree char *path = g_strconcat(programs, ":", g_getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, true);
    const char *words[] = {"/bin/sh", "-c", line, NULL};
    char *out = NULL, *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(scratch_path("."), (char **)words, environment, G_SPAWN_DEFAULT, NULL, NULL, &out,
                           &err, &status, NULL));
    const Ran ran = {WIFEXITED(status) ? WEXITSTATUS(status) : -1, arena_own(test_arena(), out, g_free),
                     arena_own(test_arena(), err, g_free)};
    cr_assert(!strstr(err, "Sanitizer") && !strstr(err, "runtime error:"), "%s\n%s", line, err);
    return ran;
}

Ran shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return shell_line(line);
}

static void release_json(void *value) {
    json_decref(value);
}

json_t *shell_json(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Ran ran = shell_line(line);
    cr_assert(ran.status == 0, "%s\nexit %d: %s", line, ran.status, ran.err);
    json_t *value = json_loads(ran.out, 0, NULL);
    cr_assert(value, "%s\nprinted no JSON:\n%s", line, ran.out);
    return arena_own(test_arena(), value, release_json);
}

double json_at(const json_t *value, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step; step++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*step, NULL, 10))
                                     : json_object_get(value, *step);
    cr_assert(json_is_number(value), "no number at %s", path);
    return json_number_value(value);
}

void assert_refused(Ran ran, const char *part) {
    cr_assert(ran.status == STATUS_BAD_INPUT, "exit %d: %s", ran.status, ran.err);
    assert_contains(ran.err, part);
}
