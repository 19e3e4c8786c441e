#include "sim/cli/command.h"
#include "sim/output/host_type_text.h"

static bool catalogue_show(bool as_json, GError **error) {
    g_autoptr(Table) table = catalogue_table_new();
    g_autoptr(json_t) result = json_pack("{s:[]}", "catalogue");
    g_auto(Warnings) warnings = {0};
    for (const char *const *name = catalogue_names(); *name; name++) {
        g_autoptr(Node) node = node_new_scalar(*name, NOWHERE);
        HostType type;
        Listing listing;
        if (!host_type_load(node, &type, &listing, &warnings, error))
            return false;
        catalogue_table_add(table, &type, &listing);
        json_array_append_new(json_object_get(result, "catalogue"), host_type_json(&type, &listing));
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
        print_host_type(&type, &listing);
        return true;
    }
    g_autoptr(json_t) result = host_type_json(&type, &listing);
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
