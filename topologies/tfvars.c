/* Terraform variables. Of HCL it knows only enough to find the simple ones at the top level. */
#include "topologies/pool_files.h"

#include "core/text/source.h"

#include <string.h>

#define TYPE "worker_node_instance_type"
#define MIN_COUNT "worker_node_min_count"
#define MAX_COUNT "worker_node_max_count"
#define ENABLED "dedicated_host_enabled"
#define PLACEMENT "dedicated_host_placement"
#define PREFIX "cluster_prefix"

static const char *const needed[] = {TYPE, MIN_COUNT, MAX_COUNT, ENABLED, PLACEMENT, PREFIX, NULL};

/* What a line lies inside of. Only a line that starts inside nothing can set a variable. */
typedef struct {
    int64_t brackets;
    bool comment;
    char *heredoc; /* the word that ends it */
} Nesting;

static const char *string_end(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at;
}

/* Follows a line's brackets, and blanks its comments. */
static void line_scan(Nesting *nesting, char *line) {
    for (char *at = line; *at; at++) {
        if (nesting->comment || (at[0] == '/' && at[1] == '*')) {
            char *end = strstr(at + (nesting->comment ? 0 : 2), "*/");
            const size_t length = end ? (size_t)(end + 2 - at) : strlen(at);
            nesting->comment = !end;
            at = (char *)memset(at, ' ', length) + length - 1;
        } else if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            *at = '\0';
            return;
        } else if (at[0] == '<' && at[1] == '<') {
            nesting->heredoc = g_strstrip(g_strdup(at + 2 + (at[2] == '-')));
            return;
        } else if (*at == '"') {
            at = (char *)string_end(at);
            at -= !*at;
        } else {
            nesting->brackets += !!strchr("([{", *at) - !!strchr(")]}", *at);
        }
    }
}

static bool variable_read(Node *variables, char *line, Where where, GError **error) {
    char *value = line;
    const char *name = g_strstrip(strsep(&value, "="));
    if (!value && !*name)
        return true;
    /* A name in quotes or beside a no-break space would otherwise pass for some other variable. */
    if (!value || name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")])
        return fail_at(error, where, "not a Terraform variable, NAME = VALUE");
    g_strstrip(value);
    if (!g_strv_contains(needed, name))
        return true;
    if (node_get(variables, name))
        return fail_at(error, where, "%s is set twice", name);
    const size_t length = strlen(value);
    if (length >= 2 && value[0] == '"' && value[length - 1] == '"') {
        value[length - 1] = '\0';
        value++;
    }
    node_put(variables, name, node_new_scalar(g_str_equal(value, "null") ? NULL : value, where));
    return true;
}

static Node *hcl_read(const char *path, GError **error) {
    g_autoptr(Source) source = source_open(path, error);
    if (!source)
        return NULL;
    g_autoptr(Node) variables = node_new(NODE_MAP, source_where(source));
    Nesting nesting = {0};
    GError *fault = NULL;
    Where opened = NOWHERE;
    for (Slice line; !fault && source_line(source, &line, &fault);) {
        if (nesting.heredoc) {
            if (g_str_equal(g_strstrip(line.text), nesting.heredoc))
                g_clear_pointer(&nesting.heredoc, g_free);
            continue;
        }
        const bool outside = nesting.brackets == 0;
        opened = outside && !nesting.comment ? source_where(source) : opened;
        line_scan(&nesting, line.text);
        if (outside)
            variable_read(variables, line.text, source_where(source), &fault);
    }
    if (!fault && (nesting.brackets != 0 || nesting.comment || nesting.heredoc))
        fail_at(&fault, opened, "a bracket, comment or heredoc is not closed");
    g_free(nesting.heredoc);
    if (fault)
        g_propagate_error(error, fault);
    return fault ? NULL : g_steal_pointer(&variables);
}

static Node *json_read(const char *path, GError **error) {
    g_autoptr(Node) documents = pool_file_documents(path, error);
    return documents ? node_copy(documents->count > 0 ? documents->items[0] : documents) : NULL;
}

/* Messages go on to quote these values, so each must be one word and not, say, the rest of a joined line. */
static bool variables_check(const Node *variables, const char *path, GError **error) {
    bool any = false;
    for (const char *const *name = needed; *name; name++) {
        const Node *node = node_get(variables, *name);
        if (!node_is_null(node) &&
            (!node->text || !g_regex_match_simple("^[\\w.-]{1,64}$", node->text, 0, 0)))
            return fail_at(error, node->where, "%s must be a plain name, number or Boolean", *name);
        any |= node && g_str_has_prefix(*name, "worker_node");
    }
    return any || fail_at(error, (Where){path, 0}, "sets none of " TYPE ", " MIN_COUNT " and " MAX_COUNT);
}

static void variable_copy(const Node *variables, const char *name, Node *map, const char *key) {
    if (node_text(variables, name))
        node_put(map, key, node_copy(node_get(variables, name)));
}

/* The type and the least count have the defaults of IBM's variables.tf. */
Node *tfvars_read(const char *path, GError **error) {
    g_autofree char *lowered = g_ascii_strdown(path, -1);
    g_autoptr(Node) variables =
        g_str_has_suffix(lowered, ".json") ? json_read(path, error) : hcl_read(path, error);
    int64_t least = 0, most = 0;
    if (!variables || !variables_check(variables, path, error) ||
        !pool_file_count(node_get(variables, MIN_COUNT), MIN_COUNT, 0, &least, error) ||
        !pool_file_count(node_get(variables, MAX_COUNT), MAX_COUNT, least, &most, error))
        return NULL;
    const char *enabled = node_text(variables, ENABLED);
    if (enabled && !g_str_equal(enabled, "true") && !g_str_equal(enabled, "false")) {
        fail_at(error, node_get(variables, ENABLED)->where, ENABLED " must be true or false");
        return NULL;
    }
    const Where where = variables->where;
    Node *pool = node_new(NODE_MAP, where);
    node_put(pool, "type", node_new_scalar("bx2-4x16", where));
    variable_copy(variables, TYPE, pool, "type");
    node_put(pool, "count", node_new_scalar("0", where));
    variable_copy(variables, MIN_COUNT, pool, "count");
    if (most > least)
        node_put(pool, "elastic", node_new_printf(where, "%" G_GINT64_FORMAT, most - least));
    if (g_strcmp0(enabled, "true") == 0) {
        Node *dedicated =
            node_put(pool, "dedicated", node_new(NODE_MAP, node_get(variables, ENABLED)->where));
        variable_copy(variables, PLACEMENT, dedicated, "placement");
        variable_copy(variables, PREFIX, dedicated, "prefix");
    }
    return pool;
}
