#include "core/model/cluster.h"

#include "core/base/bitset.h"

#include <string.h>

const Label *host_label(const Host *host, const char *name) {
    for (uint32_t i = 0; i < host->label_count; i++)
        if (strcmp(host->labels[i].name, name) == 0)
            return &host->labels[i];
    return NULL;
}

uint32_t cluster_resource(const Cluster *cluster, const char *name) {
    for (uint32_t i = 0; i < cluster->resource_count; i++)
        if (strcmp(cluster->resources[i].name, name) == 0)
            return i;
    return NO_ID;
}

/* A name stands for one thing, so a host comes before a group of the same name. */
static bool select_name(const Cluster *cluster, const char *name, uint64_t *hosts) {
    const HostId host = cluster_host(cluster, name);
    if (host != NO_ID) {
        bitset_add(hosts, host);
        return true;
    }
    for (uint32_t i = 0; i < cluster->group_count; i++) {
        if (strcmp(cluster->groups[i].name, name) != 0)
            continue;
        for (uint32_t word = 0; word < bitset_words(cluster->host_count); word++)
            hosts[word] |= cluster->groups[i].hosts[word];
        return true;
    }
    return false;
}

static bool select_pattern(const Cluster *cluster, const char *pattern, uint64_t *hosts) {
    g_autoptr(GPatternSpec) spec = g_pattern_spec_new(pattern);
    bool found = false;
    for (HostId host = 0; host < cluster->host_count; host++) {
        if (g_pattern_spec_match_string(spec, cluster->hosts[host].name)) {
            bitset_add(hosts, host);
            found = true;
        }
    }
    return found;
}

bool cluster_select_hosts(const Cluster *cluster, const char *word, uint64_t *hosts) {
    if (strcmp(word, "all") == 0) {
        for (uint32_t first = 0; first < cluster->host_count; first += WORD_BITS)
            hosts[first / WORD_BITS] |=
                UINT64_MAX >> (WORD_BITS - MIN(WORD_BITS, cluster->host_count - first));
        return true;
    }
    if (select_name(cluster, word, hosts))
        return true;
    if (strchr(word, '*'))
        /* GLib aborts on a pattern that is not UTF-8. */
        return g_utf8_validate(word, -1, NULL) && select_pattern(cluster, word, hosts);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool found = false;
    if (host_range_expand(word, names, NULL))
        for (guint i = 0; i < names->len; i++)
            found |= select_name(cluster, names->pdata[i], hosts);
    return found;
}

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
