/* A tree to YAML. */
#include "core/text/tree.h"

#include "core/text/yaml_words.h"

#include <string.h>
#include <yaml.h>

static int write_to_string(void *string, unsigned char *bytes, size_t length) {
    g_string_append_len(string, (const char *)bytes, (gssize)length);
    return 1;
}

static bool emit_scalar(yaml_emitter_t *emitter, const char *text) {
    const bool plain = !text || !(text_means_null(text) || strcmp(text, MERGE_KEY) == 0);
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)(text ? text : "null"), -1,
                                        1, 1,
                                        plain ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE) &&
           yaml_emitter_emit(emitter, &event);
}

static bool holds_only_scalars(const Node *node) {
    for (uint32_t i = 0; i < node->count; i++)
        if (node->items[i]->kind != NODE_SCALAR)
            return false;
    return true;
}

/* A list of scalars goes on one line, and so does each mapping in a list, such as a job. */
static bool emit_node(yaml_emitter_t *emitter, const Node *node, bool in_list) {
    if (node->kind == NODE_SCALAR)
        return emit_scalar(emitter, node->text);
    const bool map = node->kind == NODE_MAP;
    yaml_event_t event;
    if (map)
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1,
                                            in_list ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                             holds_only_scalars(node) ? YAML_FLOW_SEQUENCE_STYLE
                                                                      : YAML_BLOCK_SEQUENCE_STYLE);
    if (!yaml_emitter_emit(emitter, &event))
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        if ((map && !emit_scalar(emitter, node->items[i]->key)) || !emit_node(emitter, node->items[i], !map))
            return false;
    return (map ? yaml_mapping_end_event_initialize(&event) : yaml_sequence_end_event_initialize(&event)) &&
           yaml_emitter_emit(emitter, &event);
}

char *yaml_write(const Node *node, GError **error) {
    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_event_t event;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, write_to_string, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    const bool done = yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
                      yaml_emitter_emit(&emitter, &event) &&
                      yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
                      yaml_emitter_emit(&emitter, &event) && emit_node(&emitter, node, false) &&
                      yaml_document_end_event_initialize(&event, 1) && yaml_emitter_emit(&emitter, &event) &&
                      yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    if (!done)
        fail(error, STATUS_BAD_INPUT, "a name or path is not UTF-8 text, so it cannot be written as YAML");
    return g_string_free(text, !done);
}
