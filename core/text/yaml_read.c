/* YAML to a tree. It reads libyaml's events, not its documents, so that deep nesting and runaway
 * aliases are refused before they cost time or memory. */
#include "core/text/tree.h"

#include "core/base/limits.h"
#include "core/text/yaml_words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    const char *text;
    const char *file;
    bool numbered;       /* places have line numbers */
    GHashTable *anchors; /* name -> a copy of its node */
    size_t nodes, bytes; /* made so far, copies included */
    GError **error;
} Reader;

static Where reader_line(const Reader *reader, size_t lines_before) {
    return (Where){reader->file, reader->numbered ? (int64_t)lines_before + 1 : 0};
}

static Where reader_where(const Reader *reader) {
    return reader_line(reader, reader->event.start_mark.line);
}

static bool reader_next(Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_READER_ERROR) {
        size_t lines = 0;
        for (size_t i = 0; i < parser->problem_offset && reader->text[i]; i++)
            lines += reader->text[i] == '\n';
        return fail_at(reader->error, reader_line(reader, lines), "%s; save it as UTF-8 text",
                       parser->problem);
    }
    const Where where = reader_line(reader, parser->problem_mark.line);
    if (parser->buffer.pointer && *parser->buffer.pointer == '\t')
        return fail_at(reader->error, where, "not valid YAML: indent with spaces, not tabs");
    if (parser->context && reader->numbered && parser->context_mark.line != parser->problem_mark.line)
        return fail_at(reader->error, where, "not valid YAML: %s %s that starts on line %zu", parser->problem,
                       parser->context, parser->context_mark.line + 1);
    return fail_at(reader->error, where, "not valid YAML: %s", parser->problem);
}

/* Counts a node and all below it against the limits. */
static bool reader_admit(Reader *reader, const Node *node, int depth) {
    reader->nodes++;
    reader->bytes += (node->key ? strlen(node->key) : 0) + (node->text ? strlen(node->text) : 0);
    if (depth > MAX_NESTING)
        return fail_at(reader->error, reader_where(reader), "nested deeper than the limit of %d levels",
                       MAX_NESTING);
    if (reader->nodes > MAX_YAML_NODES || reader->bytes > MAX_YAML_BYTES)
        return fail_at(reader->error, reader_where(reader),
                       "with any aliases expanded, it passes the limit of %d values or %d MiB",
                       MAX_YAML_NODES, MAX_YAML_BYTES >> 20);
    for (uint32_t i = 0; i < node->count; i++)
        if (!reader_admit(reader, node->items[i], depth + 1))
            return false;
    return true;
}

static Node *read_node(Reader *reader, int depth);

static bool read_scalar(Reader *reader, Node *node) {
    const char *text = (const char *)reader->event.data.scalar.value;
    const size_t length = reader->event.data.scalar.length;
    if (length > MAX_LINE_BYTES)
        return fail_at(reader->error, node->where, "a value is longer than the limit of %d bytes",
                       MAX_LINE_BYTES);
    if (strlen(text) != length)
        return fail_at(reader->error, node->where, "a value holds a NUL character");
    if (!reader->event.data.scalar.plain_implicit || !text_means_null(text))
        node->text = g_strdup(text);
    return true;
}

static bool read_list(Reader *reader, Node *list, int depth) {
    while (reader_next(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Node *item = read_node(reader, depth + 1);
        if (!item)
            break;
        node_append(list, item);
    }
    return false;
}

/* Gives a mapping the keys that it lacks from the value of its merge key. */
static bool merge_keys(Node *map, const Node *source, GError **error) {
    if (source->kind == NODE_SCALAR)
        return fail_at(error, source->where, MERGE_KEY " takes a mapping, or a list of them");
    for (uint32_t i = 0; i < source->count; i++) {
        const Node *item = source->items[i];
        if (source->kind == NODE_LIST) {
            if (!merge_keys(map, item, error))
                return false;
        } else if (!node_get(map, item->key)) {
            node_put(map, item->key, node_copy(item));
        }
    }
    return true;
}

static bool read_pair(Reader *reader, Node *map, Node *merged, int depth) {
    const bool plain = reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.plain_implicit;
    g_autoptr(Node) key = read_node(reader, depth);
    if (!key)
        return false;
    if (!key->text)
        return fail_at(reader->error, key->where, "a key must be a name; quote it if it is one");
    /* Text from a web page can be indented with these, and YAML takes them as part of the key. */
    if (plain && (g_str_has_prefix(key->text, "\u00a0") || g_str_has_suffix(key->text, "\u00a0")))
        return fail_at(reader->error, key->where, "a key has a no-break space beside it; use plain spaces");
    const Node *earlier = node_get(map, key->text);
    if (earlier && reader->numbered)
        return fail_at(reader->error, key->where, "repeated key '%s', first on line %" G_GINT64_FORMAT,
                       key->text, earlier->where.line);
    if (earlier)
        return fail_at(reader->error, key->where, "repeated key '%s'", key->text);
    Node *value = reader_next(reader) ? read_node(reader, depth) : NULL;
    if (!value)
        return false;
    if (value->kind != NODE_SCALAR)
        value->where = key->where; /* a block starts on the line after its name */
    if (plain && strcmp(key->text, MERGE_KEY) == 0)
        node_append(merged, value);
    else
        node_put(map, key->text, value);
    return true;
}

static bool read_map(Reader *reader, Node *map, int depth) {
    g_autoptr(Node) merged = node_new(NODE_LIST, map->where);
    while (reader_next(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return merge_keys(map, merged, reader->error);
        if (!read_pair(reader, map, merged, depth + 1))
            break;
    }
    return false;
}

static Node *read_alias(Reader *reader, int depth) {
    const Node *target = g_hash_table_lookup(reader->anchors, reader->event.data.alias.anchor);
    if (!target) {
        fail_at(reader->error, reader_where(reader),
                "an alias names no earlier anchor; quote text that starts with *");
        return NULL;
    }
    return reader_admit(reader, target, depth) ? node_copy(target) : NULL;
}

/* What the events that start a node have in common. */
typedef struct {
    NodeKind kind;
    const yaml_char_t *anchor, *tag;
} Opening;

static Opening event_opening(const yaml_event_t *event) {
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (Opening){NODE_LIST, event->data.sequence_start.anchor, event->data.sequence_start.tag};
    if (event->type == YAML_MAPPING_START_EVENT)
        return (Opening){NODE_MAP, event->data.mapping_start.anchor, event->data.mapping_start.tag};
    return (Opening){NODE_SCALAR, event->data.scalar.anchor, event->data.scalar.tag};
}

/* The node that starts at the current event. */
static Node *read_node(Reader *reader, int depth) {
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    const Opening opening = event_opening(&reader->event);
    g_autofree char *anchor = g_strdup((const char *)opening.anchor);
    g_autoptr(Node) node = node_new(opening.kind, reader_where(reader));
    /* To YAML, `res_req: !bigmem` is an empty value with a tag. */
    if (opening.tag && opening.tag[0] == '!') {
        fail_at(reader->error, node->where, "YAML takes ! as a tag; quote text that starts with it");
        return NULL;
    }
    if ((node->kind == NODE_SCALAR && !read_scalar(reader, node)) || !reader_admit(reader, node, depth) ||
        (node->kind == NODE_LIST && !read_list(reader, node, depth)) ||
        (node->kind == NODE_MAP && !read_map(reader, node, depth)) ||
        (anchor && !reader_admit(reader, node, depth)))
        return NULL;
    if (anchor)
        g_hash_table_replace(reader->anchors, g_steal_pointer(&anchor), node_copy(node));
    return g_steal_pointer(&node);
}

/* Empty documents, such as a closing `---` makes, are left out. */
static bool read_stream(Reader *reader, Node *documents) {
    while (reader_next(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        g_autoptr(Node) document = reader_next(reader) ? read_node(reader, 1) : NULL;
        if (!document)
            break;
        if (!node_is_null(document))
            node_append(documents, g_steal_pointer(&document));
    }
    return false;
}

static Node *read_documents(const char *text, size_t length, const char *name, bool numbered,
                            GError **error) {
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)node_free);
    Reader reader = {.text = text,
                     .file = g_intern_string(name),
                     .numbered = numbered,
                     .anchors = anchors,
                     .error = error};
    g_autoptr(Node) documents = node_new(NODE_LIST, reader_line(&reader, 0));
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
    const bool done = read_stream(&reader, documents);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return done ? g_steal_pointer(&documents) : NULL;
}

/* Takes the list, which may be NULL. */
static Node *only_document(Node *list, GError **error) {
    g_autoptr(Node) documents = list;
    if (!documents)
        return NULL;
    if (documents->count > 1) {
        fail_at(error, documents->items[1]->where, "a second YAML document, where only one is read");
        return NULL;
    }
    return documents->count ? documents->items[--documents->count] : node_new_scalar(NULL, documents->where);
}

Node *yaml_read_documents(const char *path, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    FILE *file = fopen(path, "rb");
    char block[BUFSIZ];
    for (size_t got; file && text->len <= MAX_YAML_BYTES && (got = fread(block, 1, sizeof block, file));)
        g_string_append_len(text, block, (gssize)got);
    const int fault = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (fault)
        fail_at(error, (Where){path, 0}, "cannot be read: %s", g_strerror(fault));
    else if (text->len > MAX_YAML_BYTES)
        fail_at(error, (Where){path, 0}, "is larger than the limit of %d MiB for YAML", MAX_YAML_BYTES >> 20);
    else
        return read_documents(text->str, text->len, path, true, error);
    return NULL;
}

Node *yaml_read_file(const char *path, GError **error) {
    return only_document(yaml_read_documents(path, error), error);
}

Node *yaml_read_text(const char *text, const char *name, GError **error) {
    return only_document(read_documents(text, strlen(text), name, strchr(text, '\n') != NULL, error), error);
}
