#include "core/base/parse.h"
#include "sim/cli/command.h"
#include "sim/output/print.h"
#include "topologies/topologies.h"

#include <math.h>
#include <string.h>

static json_t *gpu_json(const Gpu *gpu) {
    return json_pack("{s:o, s:o, s:i}", "model", json_text(gpu->model), "mem_mib",
                     gpu->mem_mib ? json_integer(gpu->mem_mib) : json_null(), "socket", gpu->socket);
}

static json_t *type_json(const HostType *type, const Listing *listing) {
    json_t *gpus = json_array(), *links = json_array();
    for (int32_t a = 0; a < type->gpu_count; a++) {
        json_t *row = json_array();
        for (int32_t b = 0; b < type->gpu_count; b++)
            json_array_append_new(row, json_integer(type->links[a][b]));
        json_array_append_new(links, row);
        json_array_append_new(gpus, gpu_json(&type->gpus[a]));
    }
    const int32_t cores = type->sockets * type->cores_per_socket;
    return json_pack("{s:o, s:i, s:i, s:i, s:o, s:o, s:o, s:b, s:o, s:s?, s:s?}", "name",
                     json_text(type->name), "sockets", type->sockets, "cores", cores, "threads",
                     cores * type->threads_per_core, "mem_mib",
                     type->mem_mib == UNLIMITED ? json_null() : json_integer(type->mem_mib), "gpus", gpus,
                     "links", links, "cloud", listing->cloud, "price", json_figure(listing->price), "priced",
                     listing->priced, "source", listing->source);
}

static const char *plural(int32_t count) {
    return count == 1 ? "" : "s";
}

static void socket_print(const HostType *type, int32_t socket) {
    const bool last = socket == type->sockets - 1;
    print_text("%s- socket %d: %d core%s, %d thread%s\n", last ? "`" : "|", socket, type->cores_per_socket,
               plural(type->cores_per_socket), type->cores_per_socket * type->threads_per_core,
               plural(type->cores_per_socket * type->threads_per_core));
    int32_t last_gpu = -1;
    for (int32_t i = 0; i < type->gpu_count; i++)
        if (type->gpus[i].socket == socket)
            last_gpu = i;
    for (int32_t i = 0; i <= last_gpu; i++) {
        const Gpu *gpu = &type->gpus[i];
        if (gpu->socket == socket)
            print_text("%s  %s- GPU %d: %s, %s\n", last ? " " : "|", i == last_gpu ? "`" : "|", i, gpu->model,
                       gpu->mem_mib ? format_size(gpu->mem_mib).text : "memory unknown");
    }
}

static void links_print(const HostType *type) {
    g_autofree char *alignment = g_strnfill(type->gpu_count + 1, 'r');
    g_autoptr(Table) table = table_new(alignment);
    table_cell(table, "GPU");
    for (int32_t b = 0; b < type->gpu_count; b++)
        table_cell(table, "%d", b);
    for (int32_t a = 0; a < type->gpu_count; a++) {
        table_cell(table, "%d", a);
        for (int32_t b = 0; b < type->gpu_count; b++) {
            if (type->links[a][b])
                table_cell(table, "%d", type->links[a][b]);
            else
                table_cell(table, "%s", a == b ? "X" : ".");
        }
    }
    print_text("\nLinks between GPUs\n");
    table_print(table, 2);
}

static void type_print(const HostType *type, const Listing *listing) {
    print_text("%s: %d GPU%s, %s memory\n", type->name, type->gpu_count, plural(type->gpu_count),
               type->mem_mib == UNLIMITED ? "unlimited" : format_size(type->mem_mib).text);
    for (int32_t socket = 0; socket < type->sockets; socket++)
        socket_print(type, socket);
    if (type->gpu_count > 1)
        links_print(type);
    if (listing->source)
        print_text("\nSource: %s\n", listing->source);
    if (listing->priced)
        print_text("List price: $%.2f an hour (%s)\n", listing->price, listing->priced);
}

static void catalogue_row(Table *table, const HostType *type, const Listing *listing) {
    table_cell(table, "%s", type->name);
    table_cell(table, "%s", listing->maker);
    table_cell(table, "%d", type->sockets * type->cores_per_socket);
    table_cell(table, "%s", format_size(type->mem_mib).text);
    if (type->gpu_count)
        table_cell(table, "%d x %s", type->gpu_count, type->gpus[0].model);
    else
        table_cell(table, "-");
    if (listing->priced)
        table_cell(table, "$%.2f (%s)", listing->price, listing->priced);
    else
        table_cell(table, "-");
}

static bool catalogue_show(bool as_json, GError **error) {
    static const char *const headings[] = {"Name",   "From", "Cores",
                                           "Memory", "GPUs", "List price for an hour"};
    g_autoptr(Table) table = table_new("llrrll");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_cell(table, "%s", headings[i]);
    json_auto_t *result = json_pack("{s:[]}", "catalogue");
    g_auto(Warnings) warnings = {0};
    for (const char *const *name = catalogue_names(); *name; name++) {
        g_autoptr(Node) node = node_new_scalar(*name, NOWHERE);
        HostType type;
        Listing listing;
        if (!host_type_load(node, &type, &listing, &warnings, error))
            return false;
        catalogue_row(table, &type, &listing);
        json_array_append_new(json_object_get(result, "catalogue"), type_json(&type, &listing));
    }
    if (as_json)
        print_json(result);
    else
        table_print(table, 0);
    return true;
}

static Node *operand_read(const char *operand, GError **error) {
    if (*operand == '{')
        return yaml_read_text(operand, "the host type", error);
    const bool local = !host_type_is_path(operand) && !g_strv_contains(catalogue_names(), operand) &&
                       g_file_test(operand, G_FILE_TEST_IS_REGULAR);
    g_autofree char *text = g_strconcat(local ? "./" : "", operand, NULL);
    return node_new_scalar(text, NOWHERE);
}

static bool topology_run(const Args *args, GError **error) {
    if (args_operand_count(args) == 0)
        return catalogue_show(args_has(args, "--json"), error);
    g_autoptr(Node) node = operand_read(args_operands(args)[0], error);
    g_auto(Warnings) warnings = {0};
    HostType type;
    Listing listing;
    if (!node || !host_type_load(node, &type, &listing, &warnings, error))
        return false;
    print_warnings(&warnings);
    if (!args_has(args, "--json")) {
        type_print(&type, &listing);
        return true;
    }
    json_auto_t *result = type_json(&type, &listing);
    json_put(result, "warnings", json_warnings(&warnings));
    print_json(result);
    return true;
}

const Command command_topology = {
    .name = "topology",
    .rank = 120,
    .operands = "[NAME|FILE]",
    .max_operands = 1,
    .summary = "What is this host? With no argument: the catalogue.",
    .description =
        "Draws a host type: its sockets, their GPUs and the links between them. The type is a name from "
        "the catalogue, a file from `lstopo --of xml` or `nvidia-smi topo -m` (- is standard input), or "
        "a YAML mapping as in a scenario. What a file does not say is a warning that names the key that "
        "supplies it.",
    .example = "gpuqsim topology dgx-1",
    .flags = {json_flags},
    .run = topology_run,
};
