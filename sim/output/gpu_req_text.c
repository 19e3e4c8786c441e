#include "sim/output/gpu_req_text.h"

#include "sim/output/member.h"
#include "sim/output/print.h"

json_t *gpu_options_json(const GpuReq *req) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *options = json_object();
    for (GpuOption option = 0; req && option < GPU_OPTIONS; option++) {
        if (req->from[option] == LEVEL_NONE)
            continue;
        gpu_option_print(req, option, g_string_truncate(text, 0));
        json_put(options, gpu_option_name(option),
                 json_pack("{so ss}", "value", json_text(text->str), "level", level_name(req->from[option])));
    }
    return options;
}

json_t *gpu_req_json(const GpuReq *req) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (req)
        gpu_req_print(req, text);
    return json_pack("{si so so}", "schema", 1, "gpu_req", json_text(text->str), "options",
                     gpu_options_json(req));
}

void print_gpu_req(const json_t *result) {
    json_t *options = json_object_get(result, "options"), *option;
    if (json_object_size(options) == 0) {
        print_text("Not a GPU job: it has no -gpu, and its application and queue have no GPU requirement.\n"
                   "The cluster's alone does not make it one; for `bsub -gpu -`, give --job -\n");
        return;
    }
    print_text("%s\n\n", member_text(result, "gpu_req"));
    g_autoptr(Table) table =
        table_with_headings("lll", (const char *const[]){"OPTION", "VALUE", "LEVEL", NULL});
    const char *name;
    json_object_foreach(options, name, option) {
        table_cell(table, "%s", name);
        table_cell(table, "%s", member_text(option, "value"));
        table_cell(table, "%s", member_text(option, "level"));
    }
    table_print(table, 0);
}
