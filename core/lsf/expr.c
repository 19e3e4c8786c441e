#include "core/lsf/expr.h"

#include "core/base/parse.h"
#include "core/lsf/load_index.h"

#include <string.h>

enum {
    LOOSEST = 1,
    UNARY = 7,
};

/* The binary operators are tried in this order, so "<=" comes before "<". */
static const struct {
    const char *token;
    int precedence;
} operators[] = {
    [EXPR_OR] = {"||", LOOSEST}, [EXPR_AND] = {"&&", 2},       [EXPR_EQUAL] = {"==", 3},
    [EXPR_UNEQUAL] = {"!=", 3},  [EXPR_AT_MOST] = {"<=", 4},   [EXPR_AT_LEAST] = {">=", 4},
    [EXPR_LESS] = {"<", 4},      [EXPR_GREATER] = {">", 4},    [EXPR_ADD] = {"+", 5},
    [EXPR_SUBTRACT] = {"-", 5},  [EXPR_MULTIPLY] = {"*", 6},   [EXPR_DIVIDE] = {"/", 6},
    [EXPR_NOT] = {"!", UNARY},   [EXPR_NEGATE] = {"-", UNARY},
};

#define WORD_STOPS "|&=!<>+*()[]{}:,'\""

static const Expr *expr_new(Arena *arena, Expr expr) {
    expr.terms = expr.left ? expr.left->terms + (expr.right ? expr.right->terms : 0) : 1;
    return arena_copy(arena, &expr, 1, sizeof expr);
}

const Expr *expr_and(Arena *arena, const Expr *left, const Expr *right) {
    if (!left || !right)
        return left ? left : right;
    return expr_new(arena, (Expr){.kind = EXPR_AND, .left = left, .right = right});
}

static bool is_name(const char *text) {
    const char *end = text;
    while (g_ascii_isalnum(*end) || (*end && strchr("_.-/", *end)))
        end++;
    return end > text && !*end;
}

/* Hosts and labels have names such as gpu-3 and nvidia.com/gpu. So "-" and "/" with no blank before them are
 * operators only after a number or an index, and never in the name that follows `hname`. */
static const char *name_take(Scanner *scanner, bool host_name) {
    const char *start = scanner->at, *head = scan_word(scanner, WORD_STOPS "-/");
    if (!head || !*scanner->at || !strchr("-/", *scanner->at) ||
        !(host_name || (g_ascii_isalpha(*start) && !load_index_is_built_in(head))))
        return head;
    scanner->at = start;
    return scan_word(scanner, WORD_STOPS);
}

static const Expr *leaf_parse(Scanner *scanner, int64_t mem_unit_kib, bool host_name) {
    const bool quoted = scan_peek(scanner) == '\'' || *scanner->at == '"';
    const char *start = scanner->at;
    Expr leaf = {.kind = quoted ? EXPR_STRING : EXPR_NAME, .text = name_take(scanner, host_name)};
    if (!leaf.text)
        return NULL;
    if (!quoted && !is_name(leaf.text)) {
        scanner->at = start;
        scan_expected(scanner, "a name or a number");
        return NULL;
    }
    Amount mib;
    if (!quoted && parse_number(leaf.text, &leaf.number)) {
        leaf.kind = EXPR_NUMBER;
    } else if (!quoted && parse_size(leaf.text, mem_unit_kib, &mib)) {
        leaf.kind = EXPR_NUMBER;
        leaf.number = (double)mib * 1024 / (double)mem_unit_kib;
    } else if (!quoted && g_str_equal(leaf.text, "defined") && scan_take(scanner, "(")) {
        leaf = (Expr){.kind = EXPR_DEFINED, .text = scan_word(scanner, WORD_STOPS)};
        if (!leaf.text || (!*leaf.text && !scan_expected(scanner, "a name")) || !scan_expect(scanner, ")"))
            return NULL;
    }
    return scan_count_term(scanner) ? expr_new(scanner->arena, leaf) : NULL;
}

static const Expr *binary_parse(Scanner *scanner, int64_t mem_unit_kib, int loosest, bool host_name);

static const Expr *operand_parse(Scanner *scanner, int64_t mem_unit_kib, bool host_name) {
    const char first = scan_peek(scanner);
    if (first != '(' && first != '!' && first != '-')
        return leaf_parse(scanner, mem_unit_kib, host_name);
    scanner->at++;
    if (!scan_descend(scanner))
        return NULL;
    const Expr *inner = binary_parse(scanner, mem_unit_kib, first == '(' ? LOOSEST : UNARY, false);
    scanner->depth--;
    if (!inner || (first == '(' && !scan_expect(scanner, ")")))
        return NULL;
    return first == '(' ? inner
                        : expr_new(scanner->arena,
                                   (Expr){.kind = first == '!' ? EXPR_NOT : EXPR_NEGATE, .left = inner});
}

/* Moves past the next operator if it binds at least that tightly. LSF takes "=" for "==". */
static bool operator_take(Scanner *scanner, int loosest, ExprKind *kind) {
    for (*kind = EXPR_OR; *kind <= EXPR_DIVIDE; ++*kind)
        if (operators[*kind].precedence >= loosest &&
            (scan_take(scanner, operators[*kind].token) || (*kind == EXPR_EQUAL && scan_take(scanner, "="))))
            return true;
    return false;
}

static const Expr *binary_parse(Scanner *scanner, int64_t mem_unit_kib, int loosest, bool host_name) {
    const Expr *left = operand_parse(scanner, mem_unit_kib, host_name);
    for (ExprKind kind; left && operator_take(scanner, loosest, &kind);) {
        const bool names_host = left->kind == EXPR_NAME && g_str_equal(left->text, "hname");
        const Expr *right = binary_parse(scanner, mem_unit_kib, operators[kind].precedence + 1, names_host);
        left = right ? expr_new(scanner->arena, (Expr){.kind = kind, .left = left, .right = right}) : NULL;
    }
    return left;
}

const Expr *expr_parse(Scanner *scanner, int64_t mem_unit_kib) {
    return binary_parse(scanner, mem_unit_kib, LOOSEST, false);
}

static void leaf_print(const Expr *leaf, GString *text) {
    const bool quoted = leaf->kind == EXPR_STRING || !is_name(leaf->text);
    const char *quote = !quoted ? "" : strchr(leaf->text, '\'') ? "\"" : "'";
    const bool call = leaf->kind == EXPR_DEFINED;
    g_string_append_printf(text, "%s%s%s%s%s", call ? "defined(" : "", quote, leaf->text, quote,
                           call ? ")" : "");
}

static void part_print(const Expr *expr, int loosest, GString *text) {
    if (!expr->left) {
        leaf_print(expr, text);
        return;
    }
    const int precedence = operators[expr->kind].precedence;
    const bool compares = expr->kind >= EXPR_EQUAL && expr->kind <= EXPR_GREATER;
    const char *gap = expr->right && !compares ? " " : "";
    if (precedence < loosest)
        g_string_append_c(text, '(');
    if (expr->right)
        part_print(expr->left, precedence, text);
    g_string_append_printf(text, "%s%s%s", gap, operators[expr->kind].token, gap);
    if (expr->right)
        part_print(expr->right, precedence + (expr->kind > EXPR_AND), text);
    else
        part_print(expr->left, precedence, text);
    if (precedence < loosest)
        g_string_append_c(text, ')');
}

void expr_print(const Expr *expr, GString *text) {
    part_print(expr, LOOSEST, text);
}
