#include "sim/study/run_warnings.h"

#include "core/base/names.h"
#include "core/base/vec.h"

typedef struct {
    char *text; /* as it was first given */
    const char *label;
    uint32_t runs, last_run;
    bool varies;
} Kind;

struct RunWarnings {
    Names *patterns; /* the id of each, less one, is its index in `kinds` */
    VEC(Kind) kinds;
    uint32_t runs;
};

RunWarnings *run_warnings_new(void) {
    RunWarnings *all = g_new0(RunWarnings, 1);
    all->patterns = names_new();
    return all;
}

void run_warnings_free(RunWarnings *all) {
    VEC_EACH (kind, &all->kinds)
        g_free(kind->text);
    g_free(all->kinds.items);
    names_free(all->patterns);
    g_free(all);
}

/* Warnings are of one kind if they differ only in their numbers, and come from different runs. */
static Kind *kind_of(RunWarnings *all, const char *label, const char *text) {
    g_autoptr(GString) pattern = g_string_new("+");
    for (const char *letter = text; *letter; letter++)
        if (!strchr("0123456789.,", *letter))
            g_string_append_c(pattern, *letter);
    for (;; g_string_append_c(pattern, '+')) {
        const uint32_t index = names_intern_text(all->patterns, pattern->str) - 1;
        if (index == all->kinds.count)
            *vec_add(&all->kinds) = (Kind){.text = g_strdup(text), .label = label};
        if (all->kinds.items[index].last_run != all->runs)
            return &all->kinds.items[index];
    }
}

void run_warnings_add(RunWarnings *all, const char *label, const json_t *texts) {
    all->runs++;
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        if (!text)
            continue;
        Kind *kind = kind_of(all, label, text);
        kind->runs++;
        kind->last_run = all->runs;
        kind->varies |= strcmp(kind->text, text) != 0;
    }
}

void run_warnings_tell(const RunWarnings *all, Warnings *warnings) {
    VEC_EACH (kind, &all->kinds)
        if (kind->runs == all->runs && !kind->varies)
            warnings_add(warnings, "%s", kind->text);
        else
            warnings_add(warnings, "%s: %s (%u of %u runs warn of this)", kind->label, kind->text, kind->runs,
                         all->runs);
}
