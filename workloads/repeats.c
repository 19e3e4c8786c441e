#include "workloads/repeats.h"

#include "core/base/names.h"
#include "core/base/vec.h"

#include <string.h>

/* Nearly every id has one run, which then needs no second look-up. */
typedef struct {
    RunKey key;
    uint32_t job, runs;
} FirstRun;

struct Repeats {
    Names *ids, *later_runs;
    VEC(FirstRun) firsts; /* by id, from 1 */
    IdList later_jobs;    /* by later run, from 1 */
    GString *own_id;
};

Repeats *repeats_new(void) {
    Repeats *repeats = g_new(Repeats, 1);
    *repeats = (Repeats){.ids = names_new(), .later_runs = names_new(), .own_id = g_string_new(NULL)};
    return repeats;
}

void repeats_free(Repeats *repeats) {
    if (!repeats)
        return;
    names_free(repeats->ids);
    names_free(repeats->later_runs);
    g_free(repeats->firsts.items);
    g_free(repeats->later_jobs.items);
    g_string_free(repeats->own_id, true);
    g_free(repeats);
}

uint32_t repeats_note(Repeats *repeats, Slice *id, const RunKey *key, uint32_t job) {
    const NameId name = names_intern(repeats->ids, id->text, id->length);
    if (name > repeats->firsts.count)
        *vec_add(&repeats->firsts) = (FirstRun){*key, job, 1};
    FirstRun *first = &repeats->firsts.items[name - 1];
    if (memcmp(&first->key, key, sizeof *key) == 0)
        return first->job;

    const int64_t run_key[] = {name, key->submit, key->start, key->user, key->duration};
    const NameId run = names_intern(repeats->later_runs, run_key, sizeof run_key);
    if (run > repeats->later_jobs.count) {
        *vec_add(&repeats->later_jobs) = job;
        g_string_printf(repeats->own_id, "%s#%u", names_text(repeats->ids, name), ++first->runs);
        *id = (Slice){repeats->own_id->str, repeats->own_id->len};
    }
    return repeats->later_jobs.items[run - 1];
}
