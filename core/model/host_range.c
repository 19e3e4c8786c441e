#include "core/model/host_range.h"

#include "core/base/limits.h"

#include <string.h>

/* One expansion: the name so far, and where the finished ones go. */
typedef struct {
    const char *pattern;
    GString *name;
    GPtrArray *names;
    GError **error;
} Expansion;

static const char *scan_number(const char *text, uint32_t *value, int *digits) {
    *digits = (int)strspn(text, "0123456789");
    if (*digits == 0 || *digits > MAX_RANGE_DIGITS)
        return NULL;
    *value = (uint32_t)g_ascii_strtoull(text, NULL, 10);
    return text + *digits;
}

static bool expansion_malformed(const Expansion *expansion) {
    return fail(expansion->error, STATUS_BAD_INPUT,
                "'%s' is not a host name or a rising range such as h[01-16] or h[1,3-5]", expansion->pattern);
}

static bool expand_rest(Expansion *expansion, const char *rest) {
    const size_t literal = strcspn(rest, "[]");
    const char *close = strchr(rest, ']');
    const size_t stem = g_string_append_len(expansion->name, rest, (gssize)literal)->len;
    if (!rest[literal]) {
        if (expansion->names->len >= MAX_HOSTS)
            return fail(expansion->error, STATUS_BAD_INPUT, "'%s' passes the limit of %d hosts",
                        expansion->pattern, MAX_HOSTS);
        g_ptr_array_add(expansion->names, g_strdup(expansion->name->str));
        return true;
    }
    if (!close || close == rest + literal)
        return expansion_malformed(expansion);
    for (const char *at = rest + literal; at != close;) {
        uint32_t first = 0;
        int width, last_width;
        at = scan_number(at + 1, &first, &width);
        uint32_t last = first;
        if (at && (*at == '-' || *at == ':'))
            at = scan_number(at + 1, &last, &last_width);
        if (!at || last < first || (*at != ',' && at != close))
            return expansion_malformed(expansion);
        for (uint32_t number = first; number <= last; number++) {
            g_string_append_printf(g_string_truncate(expansion->name, stem), "%0*u", width, number);
            if (!expand_rest(expansion, close + 1))
                return false;
        }
    }
    return true;
}

bool host_range_expand(const char *pattern, GPtrArray *names, GError **error) {
    if (strlen(pattern) > MAX_NAME_BYTES)
        return fail(error, STATUS_BAD_INPUT, "a host name or range is longer than the limit of %d bytes",
                    MAX_NAME_BYTES);
    g_autoptr(GString) name = g_string_new(NULL);
    return expand_rest(&(Expansion){pattern, name, names, error}, pattern);
}
