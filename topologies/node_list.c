#include "topologies/node_list.h"

#include "core/text/csv.h"
#include "topologies/topologies.h"

#include <string.h>

typedef enum {
    FIELD_NAME,
    FIELD_CPU,
    FIELD_MEM,
    FIELD_GPUS,
    FIELD_MODEL,
    FIELD_GPU_MEM,
    FIELDS,
} Field;

/* For a field, the first of its names that the file has counts. A bare number is in `unit`s: thousandths of a
 * CPU, or KiB. */
static const struct {
    const char *name;
    Field field;
    int64_t unit;
} headings[] = {
    {"sn", FIELD_NAME, 0},           {"name", FIELD_NAME, 0},
    {"node", FIELD_NAME, 0},         {"node_name", FIELD_NAME, 0},
    {"host", FIELD_NAME, 0},         {"host_name", FIELD_NAME, 0},
    {"cpu_milli", FIELD_CPU, 1},     {"cpus", FIELD_CPU, MILLI},
    {"cpu", FIELD_CPU, MILLI},       {"cores", FIELD_CPU, MILLI},
    {"ncpus", FIELD_CPU, MILLI},     {"vcpus", FIELD_CPU, MILLI},
    {"cpu_num", FIELD_CPU, MILLI},   {"memory_mib", FIELD_MEM, 1024},
    {"mem_mib", FIELD_MEM, 1024},    {"memory_mb", FIELD_MEM, 1024},
    {"mem_mb", FIELD_MEM, 1024},     {"memory_gib", FIELD_MEM, 1 << 20},
    {"mem_gib", FIELD_MEM, 1 << 20}, {"memory_gb", FIELD_MEM, 1 << 20},
    {"mem_gb", FIELD_MEM, 1 << 20},  {"memory", FIELD_MEM, 1024},
    {"mem", FIELD_MEM, 1024},        {"gpus", FIELD_GPUS, 0},
    {"gpu", FIELD_GPUS, 0},          {"ngpus", FIELD_GPUS, 0},
    {"num_gpu", FIELD_GPUS, 0},      {"num_gpus", FIELD_GPUS, 0},
    {"gpu_num", FIELD_GPUS, 0},      {"gpu_count", FIELD_GPUS, 0},
    {"gpu_model", FIELD_MODEL, 0},   {"gpu_type", FIELD_MODEL, 0},
    {"model", FIELD_MODEL, 0},       {"gpu_mem", FIELD_GPU_MEM, 1024},
};

typedef struct {
    NodeList *list;
    Csv *csv;
    int columns[FIELDS]; /* or -1 */
    int64_t units[FIELDS];
    GHashTable *kinds; /* a row's values as text -> its kind plus one */
    Warnings *warnings;
    GError **error;
} Reader;

/* 0 where the row says nothing. */
typedef struct {
    int64_t values[FIELDS];
    const char *model;
} Row;

static bool columns_find(Reader *reader) {
    for (int field = 0; field < FIELDS; field++)
        reader->columns[field] = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        if (reader->columns[headings[i].field] < 0) {
            reader->columns[headings[i].field] = csv_column(reader->csv, headings[i].name);
            reader->units[headings[i].field] = headings[i].unit;
        }
    }
    const Where where = csv_where(reader->csv);
    if (reader->columns[FIELD_CPU] < 0)
        return fail_at(reader->error, where, "a node list needs a column `cpus` or `cpu_milli`");
    if (reader->columns[FIELD_GPUS] < 0 && reader->columns[FIELD_MODEL] >= 0)
        return fail_at(reader->error, where, "a node list with GPU models needs a column `gpus`");
    for (uint32_t column = 0; column < csv_column_count(reader->csv); column++) {
        bool used = !*csv_column_name(reader->csv, column);
        for (int field = 0; field < FIELDS; field++)
            used |= reader->columns[field] == (int)column;
        if (!used && reader->warnings->count < MAX_NODE_KINDS)
            warnings_add(reader->warnings, "%s: the column '%s' is not used", where.file,
                         csv_column_name(reader->csv, column));
    }
    return true;
}

static bool number_parse(Field field, const char *text, int64_t unit, int64_t *value) {
    if (field == FIELD_GPUS)
        return parse_integer(text, value) && *value >= 0 && *value <= MAX_HOST_GPUS;
    if (field != FIELD_CPU)
        return parse_size(text, unit, value) && (*value > 0 || field == FIELD_GPU_MEM);
    return (unit == MILLI ? parse_milli(text, value) : parse_integer(text, value)) && *value > 0 &&
           *value <= MAX_SLOTS * MILLI;
}

static bool row_read(const Reader *reader, Slice *cells, Row *row) {
    static const char *const wanted[FIELDS] = {
        [FIELD_CPU] = "a number of CPUs above 0",
        [FIELD_MEM] = "a size above 0, or empty for no limit",
        [FIELD_GPUS] = "a number of GPUs from 0 to 32",
        [FIELD_GPU_MEM] = "a size",
    };
    const Where where = csv_where(reader->csv);
    *row = (Row){.model = reader->columns[FIELD_MODEL] < 0 ? "" : cells[reader->columns[FIELD_MODEL]].text};
    for (Field field = 0; field < FIELDS; field++) {
        const int column = reader->columns[field];
        if (!wanted[field] || column < 0 || (field != FIELD_CPU && cells[column].length == 0))
            continue;
        if (!notation_normalize(csv_notation(reader->csv), cells[column].text, reader->error))
            return fail_locate(reader->error, where);
        if (!number_parse(field, cells[column].text, reader->units[field], &row->values[field]))
            return fail_at(reader->error, where, "%s must be %s, not '%.80s'",
                           csv_column_name(reader->csv, column), wanted[field], cells[column].text);
    }
    return row->values[FIELD_GPUS] == 0 || *row->model ||
           fail_at(reader->error, where, "a node with GPUs needs their model, in a column `gpu_model`");
}

static void number_put(Node *map, const char *key, int64_t value) {
    if (value > 0)
        node_put(map, key, node_new_printf(map->where, "%" G_GINT64_FORMAT, value));
}

static bool kind_add(const Reader *reader, const Row *row) {
    g_autoptr(Node) type = node_new(NODE_MAP, csv_where(reader->csv));
    if (reader->list->kinds.count == MAX_NODE_KINDS)
        return fail_at(
            reader->error, type->where,
            "more than the limit of %d kinds of node; round their memory, so that alike ones are equal",
            MAX_NODE_KINDS);
    number_put(type, "cores_per_socket", (row->values[FIELD_CPU] + MILLI - 1) / MILLI);
    number_put(type, "mem", row->values[FIELD_MEM]);
    number_put(type, "gpus", row->values[FIELD_GPUS]);
    if (row->values[FIELD_GPUS] > 0) {
        g_autofree char *valid = g_utf8_make_valid(row->model, -1);
        g_autoptr(GString) model = g_string_new(valid);
        g_string_replace(model, "\u00a0", " ", 0); /* as in text from a web page */
        node_put(type, "gpu_model", node_new_scalar(model->str, type->where));
        number_put(type, "gpu_mem", row->values[FIELD_GPU_MEM]);
    }
    ListedKind *kind = vec_add(&reader->list->kinds);
    kind->cpu = row->values[FIELD_CPU];
    Listing listing;
    return host_type_load(type, &kind->type, &listing, reader->warnings, reader->error);
}

/* A name that is too long is refused later, so only enough of it for that is kept. */
static char *name_copy(Slice cell) {
    return g_utf8_make_valid(cell.text, (gssize)MIN(cell.length, (size_t)MAX_NAME_BYTES + 1));
}

static bool node_add(const Reader *reader, Slice *cells) {
    NodeList *list = reader->list;
    const Where where = csv_where(reader->csv);
    Row row;
    if (list->nodes.count == MAX_HOSTS)
        return fail_at(reader->error, where, "more than the limit of %d hosts", MAX_HOSTS);
    if (!row_read(reader, cells, &row))
        return false;
    g_autoptr(GString) description = g_string_new(row.model);
    for (int field = 0; field < FIELDS; field++)
        g_string_append_printf(description, " %" G_GINT64_FORMAT, row.values[field]);
    if (!g_hash_table_contains(reader->kinds, description->str)) {
        if (!kind_add(reader, &row))
            return false;
        g_hash_table_insert(reader->kinds, g_strdup(description->str), GUINT_TO_POINTER(list->kinds.count));
    }
    const int name_column = reader->columns[FIELD_NAME];
    char *name =
        name_column < 0 ? g_strdup_printf("nodes-%u", list->nodes.count) : name_copy(cells[name_column]);
    *vec_add(&list->nodes) =
        (ListedNode){name, GPOINTER_TO_UINT(g_hash_table_lookup(reader->kinds, description->str)) - 1, where};
    if (!*name || strpbrk(name, "[]") || g_ascii_strcasecmp(name, "total") == 0)
        return fail_at(reader->error, where, "each row needs the name of one node, not '%.80s'", name);
    return g_hash_table_insert(list->places, name, GUINT_TO_POINTER(list->nodes.count)) ||
           fail_at(reader->error, where, "two nodes are named '%s'", name);
}

NodeList *node_list_read(const char *path, Warnings *warnings, GError **error) {
    const char *known[G_N_ELEMENTS(headings) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        known[i] = headings[i].name;
    g_autoptr(Source) source = source_open(path, error);
    g_autoptr(Csv) csv = source ? csv_open(source, known, error) : NULL;
    if (!csv)
        return NULL;
    g_autoptr(NodeList) list = g_new0(NodeList, 1);
    list->places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GError *fault = NULL;
    Reader reader = {.list = list, .csv = csv, .kinds = kinds, .warnings = warnings, .error = &fault};
    columns_find(&reader);
    for (Slice *cells; !fault && (cells = csv_row(csv, &fault));)
        node_add(&reader, cells);
    if (!fault && list->nodes.count == 0)
        fail_at(&fault, csv_where(csv), "the node list has no nodes");
    if (fault)
        g_propagate_error(error, fault);
    return fault ? NULL : g_steal_pointer(&list);
}

void node_list_free(NodeList *list) {
    if (!list)
        return;
    g_hash_table_unref(list->places);
    VEC_EACH (node, &list->nodes)
        g_free(node->name);
    g_free(list->nodes.items);
    g_free(list->kinds.items);
    g_free(list);
}

uint32_t node_list_kind(const NodeList *list, const char *name) {
    const uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(list->places, name));
    return list->nodes.items[(place ? place : list->nodes.count) - 1].kind;
}
