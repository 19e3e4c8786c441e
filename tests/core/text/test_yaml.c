#include "tests/support/support.h"

#include "core/text/tree.h"

static Node *read_ok(const char *text) {
    g_autoptr(GError) error = NULL;
    Node *node = yaml_read_text(text, "t.yaml", &error);
    cr_assert(node, "%s", error ? error->message : "");
    return node;
}

static void assert_unreadable(const char *text, const char *part) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(yaml_read_text(text, "t.yaml", &error), "it was read: %.80s", text);
    cr_assert_eq(error->code, STATUS_BAD_INPUT);
    assert_contains(error->message, part);
}

Test(yaml, keeps_order_text_and_lines) {
    g_autoptr(Node) tree =
        read_ok("\xef\xbb\xbfz: 10_000\r\na:\r\n  - 010\r\n  - ~\r\n  - '~'\r\n  - ~x\r\n");
    const Node *list = tree->items[1];
    cr_assert_str_eq(node_text(tree, "z"), "10_000");
    cr_assert_str_eq(list->key, "a");
    cr_assert_eq(list->where.line, 2);
    cr_assert_str_eq(list->items[0]->text, "010");
    cr_assert(node_is_null(list->items[1]));
    cr_assert_str_eq(list->items[2]->text, "~");
    cr_assert_str_eq(list->items[3]->text, "~x");
    cr_assert_eq(list->items[3]->where.line, 6);
}

Test(yaml, own_keys_beat_merged_ones_and_earlier_merged_beat_later) {
    g_autoptr(Node) tree = read_ok("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\n");
    const Node *merged = node_get(tree, "c");
    cr_assert_eq(merged->count, 3);
    cr_assert_str_eq(node_text(merged, "x"), "3");
    cr_assert_str_eq(node_text(merged, "y"), "1");
    cr_assert_str_eq(node_text(merged, "z"), "2");
}

Test(yaml, faults_have_a_line_and_a_cause) {
    assert_unreadable("a: 1\nb: 2\na: 3\n", "t.yaml:3: repeated key 'a', first on line 1");
    assert_unreadable("a:\n\tb: 1\n", "t.yaml:2: not valid YAML: indent with spaces");
    assert_unreadable("a: 1\nb: [1,\n 2\nc: 3\n", "starts on line 2");
    assert_unreadable("a: 1\n# caf\xe9\n", "t.yaml:2: ");
    assert_unreadable("a: 1\n---\nb: 2\n", "t.yaml:3: a second YAML document");
    assert_unreadable("a:\n\u00a0\u00a0b: 1\n", "t.yaml:2: a key has a no-break space");
    assert_unreadable("a: !spot\n", "quote");
    assert_unreadable("a: &a [*a]\n", "no earlier anchor");
    assert_unreadable("a: \"x\\0y\"\n", "NUL");
    assert_unreadable("[1]: 2\n", "a key must be a name");
}

Test(yaml, deep_nesting_is_refused_also_through_aliases) {
    g_autofree char *brackets = g_strnfill(1000000, '[');
    assert_unreadable(brackets, "nested deeper");
    g_autoptr(GString) chain = g_string_new("a0: &a0 [x]\n");
    for (int i = 1; i < 100; i++)
        g_string_append_printf(chain, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    assert_unreadable(chain->str, "nested deeper");
}

Test(yaml, aliases_that_multiply_are_refused) {
    g_autofree char *word = g_strnfill(1000, 'x');
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "a0: &a0 %s\n", word);
    for (int i = 1; i < 40; i++)
        g_string_append_printf(text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_unreadable(text->str, "passes the limit");
}

Test(yaml, what_is_written_reads_back) {
    static const char *const texts[] = {"",    "null", "~",     "<<",   "a: b", "# c",      "*x",  "!x",
                                        "[1]", "-",    " pad ", "a\nb", "it's", "\033[31m", "a,b", "é"};
    g_autoptr(Node) tree = node_new(NODE_MAP, NOWHERE);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        node_append(node_put(tree, texts[i], node_new(NODE_LIST, NOWHERE)),
                    node_new_scalar(texts[i], NOWHERE));
    g_autofree char *written = yaml_write(tree, NULL);
    cr_assert_null(strchr(written, '\033'));
    g_autoptr(Node) read = read_ok(written);
    cr_assert_eq(read->count, G_N_ELEMENTS(texts));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_str_eq(node_get(read, texts[i])->items[0]->text, texts[i]);
}

Test(tree, a_large_mapping_follows_replacement_and_removal) {
    g_autoptr(Node) map = node_new(NODE_MAP, NOWHERE);
    for (char key[] = "a"; *key <= 'z'; (*key)++)
        node_put(map, key, node_new_scalar(key, NOWHERE));
    node_put(map, "x", node_new_scalar("new", NOWHERE));
    node_remove(map, "c");
    g_autoptr(Node) copy = node_copy(map);
    cr_assert_eq(map->count, 25);
    cr_assert_null(node_get(map, "c"));
    cr_assert_str_eq(node_text(map, "z"), "z");
    cr_assert_str_eq(node_text(map, "x"), "new");
    cr_assert_eq(node_get(copy, "x"), copy->items[22]);
}
