/* The expression inside select[], as it was written. select.h gives its names a meaning. */
#pragma once

#include "core/lsf/scanner.h"

typedef enum {
    EXPR_OR,
    EXPR_AND,
    EXPR_EQUAL,
    EXPR_UNEQUAL,
    EXPR_AT_MOST,
    EXPR_AT_LEAST,
    EXPR_LESS,
    EXPR_GREATER,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_NOT,    /* of `left` */
    EXPR_NEGATE, /* of `left` */
    EXPR_NUMBER,
    EXPR_NAME,
    EXPR_STRING,  /* in quotes */
    EXPR_DEFINED, /* defined(text) */
} ExprKind;

typedef struct Expr {
    ExprKind kind;
    const struct Expr *left, *right;
    int terms;        /* how many leaves it has */
    const char *text; /* of a leaf */
    double number;    /* a size with a unit is in units of `mem_unit_kib` */
} Expr;

/* Reads the longest expression that comes next. */
const Expr *expr_parse(Scanner *scanner, int64_t mem_unit_kib);

/* Either may be NULL, for no condition. */
const Expr *expr_and(Arena *arena, const Expr *left, const Expr *right);

/* Appends it, with no more brackets than it needs. */
void expr_print(const Expr *expr, GString *text);
