/* Reads a resource requirement: sections, compounds (1*{...} + 4*{...}) and alternatives ({...} || {...}). */
#include "core/lsf/res_req.h"

#include "core/base/parse.h"
#include "core/lsf/res_section.h"

#include <string.h>

typedef struct {
    Scanner scanner;
    Dialect dialect;
    int parts;
} Parser;

static bool part_count(Parser *parser) {
    return ++parser->parts <= MAX_REQUEST_PARTS ||
           fail_past_limit(parser->scanner.error, "the number of sections in a resource requirement",
                           MAX_REQUEST_PARTS);
}

static bool alternatives_check(const Parser *parser, uint32_t count) {
    return count <= MAX_ALTERNATIVES ||
           fail_past_limit(parser->scanner.error, "the number of alternatives", MAX_ALTERNATIVES);
}

static bool simple_parse(Parser *parser, ResReq *req) {
    Scanner *scanner = &parser->scanner;
    *req = res_req_none;
    for (bool first = true; scan_peek(scanner) && *scanner->at != '}'; first = false) {
        const char *start = scanner->at;
        ResReq section;
        if (!part_count(parser) || !res_section_parse(scanner, parser->dialect, &section))
            return false;
        if (!first && scanner->at[-1] != ']') {
            scanner->at = start;
            return scan_expected(scanner, "a section such as rusage[...]");
        }
        if (!res_req_join(scanner->arena, req, &section, scanner->error))
            return false;
    }
    return true;
}

static bool braces_come(Scanner *scanner) {
    scan_peek(scanner);
    return scanner->at[strspn(scanner->at, "0123456789* \t")] == '{';
}

static bool tasks_parse(Scanner *scanner, int32_t *tasks) {
    const char *start = scanner->at;
    int64_t count = 0;
    if (g_ascii_isdigit(scan_peek(scanner)) && (!parse_integer(scan_word(scanner, "*{"), &count) ||
                                                count < 1 || count > MAX_SLOTS || !scan_take(scanner, "*"))) {
        scanner->at = start;
        return scan_expected(scanner, "a count of tasks from 1, and *");
    }
    *tasks = (int32_t)count;
    return true;
}

/* Puts one more term after those of each choice. The term may have choices of its own. */
static bool term_append(Parser *parser, ResReq *compound, const ResReq *term, int32_t tasks) {
    Arena *arena = parser->scanner.arena;
    const uint32_t count = compound->choice_count * term->choice_count;
    if (!alternatives_check(parser, count))
        return false;
    ResChoice *choices = arena_array(arena, ResChoice, count);
    for (uint32_t i = 0; i < count; i++) {
        const ResChoice *before = &compound->choices[i / term->choice_count];
        ResTerm *terms = arena_array(arena, ResTerm, before->term_count + 1);
        for (uint32_t j = 0; j < before->term_count; j++)
            terms[j] = before->terms[j];
        terms[before->term_count] = *term->choices[i % term->choice_count].terms;
        terms[before->term_count].tasks = tasks;
        choices[i] = (ResChoice){terms, before->term_count + 1};
    }
    *compound = (ResReq){choices, count, true};
    return true;
}

/* Sections after the last brace, such as same[], apply to every term. */
static bool trailer_parse(Parser *parser, ResReq *req) {
    ResReq section;
    while (g_ascii_isalpha(scan_peek(&parser->scanner)))
        if (!part_count(parser) || !res_section_parse(&parser->scanner, parser->dialect, &section) ||
            !res_req_merge(parser->scanner.arena, req, &section, parser->scanner.error))
            return false;
    return true;
}

static bool compound_parse(Parser *parser, ResReq *req) {
    static const ResChoice empty;
    Scanner *scanner = &parser->scanner;
    *req = (ResReq){&empty, 1, true};
    int32_t tasks = 0;
    do {
        ResReq term;
        if (!part_count(parser) || !tasks_parse(scanner, &tasks) || !scan_expect(scanner, "{"))
            return false;
        /* Braces may go round a whole compound. */
        if (!tasks && req->choices == &empty && braces_come(scanner))
            return compound_parse(parser, req) && scan_expect(scanner, "}") && trailer_parse(parser, req);
        if (!simple_parse(parser, &term) || !scan_expect(scanner, "}") ||
            !term_append(parser, req, &term, tasks))
            return false;
    } while (tasks && scan_take(scanner, "+"));
    return (scan_peek(scanner) != '+' ||
            scan_expected(scanner, "a count, as in 4*{...}, on every term but the last")) &&
           trailer_parse(parser, req);
}

static bool delay_parse(Parser *parser, ResReq *req) {
    static const Word delay = {"the delay of an alternative, {...}@minutes,", NULL};
    static const ResTerm term = {.unmodelled = &delay};
    static const ResChoice choice = {&term, 1};
    Scanner *scanner = &parser->scanner;
    if (!scan_take(scanner, "@"))
        return true;
    if (!g_ascii_isdigit(scan_peek(scanner)))
        return scan_expected(scanner, "minutes");
    scanner->at += strspn(scanner->at, "0123456789");
    return res_req_merge(scanner->arena, req, &(ResReq){&choice, 1, false}, scanner->error);
}

static bool alternatives_parse(Parser *parser, ResReq *req) {
    ResChoice *choices = arena_array(parser->scanner.arena, ResChoice, MAX_ALTERNATIVES);
    *req = (ResReq){choices, 0, true};
    do {
        ResReq one;
        if (!compound_parse(parser, &one) || !delay_parse(parser, &one) ||
            !alternatives_check(parser, req->choice_count + one.choice_count))
            return false;
        memcpy(choices + req->choice_count, one.choices, one.choice_count * sizeof *choices);
        req->choice_count += one.choice_count;
    } while (scan_take(&parser->scanner, "||"));
    return true;
}

bool res_req_parse(Arena *arena, const char *text, Dialect dialect, ResReq *req, GError **error) {
    Parser parser = {{.at = text, .arena = arena, .error = error}, dialect, 0};
    return (braces_come(&parser.scanner) ? alternatives_parse(&parser, req) : simple_parse(&parser, req)) &&
           (!scan_peek(&parser.scanner) || scan_expected(&parser.scanner, "nothing more"));
}

bool res_req_check(const char *text, GpuSyntax syntax, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    ResReq req;
    return res_req_parse(arena, text, (Dialect){syntax, 1, LEVEL_QUEUE}, &req, error);
}
