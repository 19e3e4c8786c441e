#include "core/lsf/scanner.h"

#include <string.h>

enum {
    QUOTED_BYTES = 24 /* of the text that an error points at */
};

char scan_peek(Scanner *scanner) {
    while (g_ascii_isspace(*scanner->at))
        scanner->at++;
    return *scanner->at;
}

bool scan_take(Scanner *scanner, const char *token) {
    const size_t length = strlen(token);
    if (scan_peek(scanner) != *token || strncmp(scanner->at, token, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

bool scan_expect(Scanner *scanner, const char *token) {
    return scan_take(scanner, token) || scan_expected(scanner, token);
}

char *scan_word(Scanner *scanner, const char *stops) {
    const char first = scan_peek(scanner);
    const bool quoted = first == '\'' || first == '"';
    const char *start = scanner->at + quoted, *end = start;
    while (*end && (quoted ? *end != first : !g_ascii_isspace(*end) && !strchr(stops, *end)))
        end++;
    if (quoted && !*end) {
        scan_expected(scanner, "the quote to be closed");
        return NULL;
    }
    scanner->at = end + quoted;
    return memcpy(arena_array(scanner->arena, char, end - start + 1), start, end - start);
}

bool scan_expected(Scanner *scanner, const char *what) {
    if (!scan_peek(scanner))
        return fail(scanner->error, STATUS_BAD_INPUT, "expected %s at the end", what);
    const size_t length = strnlen(scanner->at, QUOTED_BYTES);
    g_autofree char *part = g_utf8_make_valid(scanner->at, (gssize)length);
    return fail(scanner->error, STATUS_BAD_INPUT, "expected %s at \"%s%s\"", what, part,
                scanner->at[length] ? "..." : "");
}

bool scan_descend(Scanner *scanner) {
    return ++scanner->depth <= MAX_NESTING ||
           fail_past_limit(scanner->error, "the nesting of an expression", MAX_NESTING);
}

bool scan_count_term(Scanner *scanner) {
    return ++scanner->terms <= MAX_EXPRESSION_TERMS ||
           fail_past_limit(scanner->error, "the number of terms in an expression", MAX_EXPRESSION_TERMS);
}
