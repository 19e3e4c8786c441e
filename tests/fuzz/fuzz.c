/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, the program lists them. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static const Target *chosen;

bool accepted(bool ok, GError **error) {
    if (ok)
        g_assert_no_error(*error);
    else if (!*error || error_status(*error) != STATUS_BAD_INPUT)
        g_error("a refusal that does not blame the input: %s", *error ? (*error)->message : "no error");
    g_clear_error(error);
    return ok;
}

bool stays_inside(const char *text) {
    for (const char *slash = text; (slash = strchr(slash, '/')); slash++)
        if (slash == text || !(g_ascii_isalnum(slash[-1]) || slash[-1] == '*') || slash[1] == '.')
            return false;
    return true;
}

int LLVMFuzzerInitialize(int *count G_GNUC_UNUSED, char ***words G_GNUC_UNUSED) {
    const Target *const lists[] = {text_targets, run_targets};
    const char *name = g_getenv("FUZZ_TARGET");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const Target *target = lists[i]; target->name; target++)
            if (!name)
                puts(target->name);
            else if (g_str_equal(name, target->name))
                chosen = target;
    if (!chosen)
        exit(name ? STATUS_BAD_INPUT : STATUS_OK);
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    if (chosen->file && !g_file_set_contents_full(chosen->file, (const char *)data, (gssize)size,
                                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_error("cannot write %s", chosen->file);
    if (chosen->take)
        chosen->take(text);
    else
        scenario_try(chosen->scenario);
    return 0;
}
