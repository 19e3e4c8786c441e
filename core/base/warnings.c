#include "core/base/warnings.h"

void warnings_add(Warnings *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < warnings->count; i++)
        if (g_str_equal(warnings->items[i], text))
            return;
    warnings->items = g_renew(char *, warnings->items, warnings->count + 1);
    warnings->items[warnings->count++] = g_steal_pointer(&text);
}

void warnings_extend(Warnings *warnings, const Warnings *more) {
    for (size_t i = 0; i < more->count; i++)
        warnings_add(warnings, "%s", more->items[i]);
}

void warnings_clear(Warnings *warnings) {
    for (size_t i = 0; i < warnings->count; i++)
        g_free(warnings->items[i]);
    g_free(warnings->items);
    *warnings = (Warnings){0};
}
