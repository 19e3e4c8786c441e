#include "core/lsf/res_section.h"

#include "core/base/parse.h"
#include "core/base/suggest.h"

#include <string.h>

#define ITEM_STOPS "=:,|()[]{}*"

/* The most of a consumable. Sums over every task of a job stay within 64 bits. */
#define MAX_USAGE (INT64_C(1) << 36)

/* Reads one item of a section into a term. */
typedef bool ItemReader(Scanner *scanner, Dialect dialect, ResTerm *term);

static void pass_over(Scanner *scanner, ResTerm *term, const char *part) {
    term->unmodelled = words_with(scanner->arena, term->unmodelled, part);
}

/* A word that is not empty, or NULL with an error. */
static char *word_take(Scanner *scanner, const char *what) {
    char *word = scan_word(scanner, ITEM_STOPS);
    return !word || *word || scan_expected(scanner, what) ? word : NULL;
}

static bool count_take(Scanner *scanner, int32_t *count) {
    const char *start = scanner->at, *word = scan_word(scanner, ITEM_STOPS);
    int64_t value;
    if (!word)
        return false;
    if (!parse_integer(word, &value) || value < 1 || value > MAX_SLOTS) {
        scanner->at = start;
        return scan_expected(scanner, "a count from 1");
    }
    *count = (int32_t)value;
    return true;
}

/* Moves up to the bracket that closes the one that it is in. */
static void rest_skip(Scanner *scanner) {
    for (int depth = 0; *scanner->at && (depth > 0 || !strchr(")]", *scanner->at)); scanner->at++)
        depth += (strchr("([", *scanner->at) != NULL) - (strchr(")]", *scanner->at) != NULL);
}

static bool select_read(Scanner *scanner, Dialect dialect, ResTerm *term) {
    return (term->select = expr_parse(scanner, dialect.mem_unit_kib)) != NULL;
}

static bool name_read(Scanner *scanner, const Word **list) {
    const char *name = word_take(scanner, "a resource's name");
    if (name)
        *list = words_with(scanner->arena, *list, name);
    return name != NULL;
}

static bool order_read(Scanner *scanner, Dialect dialect G_GNUC_UNUSED, ResTerm *term) {
    /* A leading "!" only has LSF sort its hosts again for each job, which the simulation always does. */
    scan_take(scanner, "!");
    return name_read(scanner, &term->order);
}

static bool same_read(Scanner *scanner, Dialect dialect G_GNUC_UNUSED, ResTerm *term) {
    return name_read(scanner, &term->same);
}

static bool pref_read(Scanner *scanner, UnitReq *cu) {
    static const char *const words[] = {
        [DOMAINS_LISTED] = "config", [DOMAINS_FULLEST] = "minavail", [DOMAINS_EMPTIEST] = "maxavail"};
    for (cu->pref = 0; cu->pref < G_N_ELEMENTS(words); cu->pref++)
        if (scan_take(scanner, words[cu->pref]))
            return true;
    cu->pref = DOMAINS_LISTED;
    return (cu->bestfit = scan_take(scanner, "bestfit")) ||
           scan_expected(scanner, "config, minavail, maxavail or bestfit");
}

static bool cu_read(Scanner *scanner, Dialect dialect G_GNUC_UNUSED, ResTerm *term) {
    UnitReq *cu = &term->cu;
    if (scan_take(scanner, "type"))
        return scan_expect(scanner, "=") && (cu->type = word_take(scanner, "a type of compute unit")) != NULL;
    if (scan_take(scanner, "pref"))
        return scan_expect(scanner, "=") && pref_read(scanner, cu);
    if (scan_take(scanner, "maxcus"))
        return scan_expect(scanner, "=") && (scan_take(scanner, "0") || count_take(scanner, &cu->maxcus));
    if (scan_take(scanner, "usablecuslots"))
        return scan_expect(scanner, "=") &&
               (scan_take(scanner, "0") || count_take(scanner, &cu->usable_slots));
    bool *flag = scan_take(scanner, "balance")   ? &cu->balance
                 : scan_take(scanner, "bestfit") ? &cu->bestfit
                 : scan_take(scanner, "excl")    ? &cu->excl
                                                 : NULL;
    if (flag)
        *flag = true;
    return flag || scan_expected(scanner, "type, pref, maxcus, usablecuslots, balance, bestfit or excl");
}

static bool ptile_read(Scanner *scanner, ResTerm *term) {
    const char *start = scanner->at;
    if (scan_take(scanner, "'!'") || scan_take(scanner, "!"))
        term->span.size = PTILE_ALL_SLOTS;
    else if (!g_ascii_isalpha(scan_peek(scanner)))
        return count_take(scanner, &term->span.size);
    if (term->span.size && scan_peek(scanner) != ',')
        return true;
    rest_skip(scanner);
    if (!memchr(start, ':', scanner->at - start)) {
        scanner->at = start;
        return scan_expected(scanner, "a count from 1, or '!'");
    }
    pass_over(scanner, term, "span[ptile] by host type or model");
    term->span.kind = term->span.size ? SPAN_TILE : SPAN_ANY;
    return true;
}

static bool span_read(Scanner *scanner, Dialect dialect, ResTerm *term) {
    if (scan_take(scanner, "gtile")) {
        const char *value = scan_expect(scanner, "=") ? scan_word(scanner, ITEM_STOPS) : NULL;
        return value && gpu_req_set(&term->gpu, GPU_GTILE, value, dialect, scanner->error);
    }
    if (term->span.given)
        return scan_expected(scanner, "only one of hosts, ptile, block and stripe");
    term->span.given = true;
    if (scan_take(scanner, "hosts")) {
        if (!scan_expect(scanner, "="))
            return false;
        term->span.kind = scan_take(scanner, "1") ? SPAN_ONE : SPAN_ANY;
        return term->span.kind == SPAN_ONE || scan_take(scanner, "-1") ||
               scan_expected(scanner, "hosts=1 or hosts=-1");
    }
    if (scan_take(scanner, "ptile")) {
        term->span.kind = SPAN_TILE;
        return scan_expect(scanner, "=") && ptile_read(scanner, term);
    }
    if (scan_take(scanner, "block")) {
        term->span.kind = SPAN_BLOCK;
        return scan_expect(scanner, "=") && count_take(scanner, &term->span.size);
    }
    if (scan_take(scanner, "stripe")) {
        term->span.kind = SPAN_STRIPE;
        return !scan_take(scanner, "=") || count_take(scanner, &term->span.size);
    }
    return scan_expected(scanner, "hosts, ptile, block, stripe or gtile");
}

/* What follows the unit in core(2,same=socket)*3. */
static bool units_read(Scanner *scanner, ResTerm *term, int32_t *units) {
    int32_t each = 1, times = 1;
    if (scan_take(scanner, "(")) {
        if (g_ascii_isdigit(scan_peek(scanner)) && !count_take(scanner, &each))
            return false;
        if (scan_peek(scanner) != ')')
            pass_over(scanner, term, "same= or exclusive= in affinity[]");
        rest_skip(scanner);
        if (!scan_expect(scanner, ")"))
            return false;
    }
    if (scan_take(scanner, "*") && !count_take(scanner, &times))
        return false;
    memset(&term->affinity, 0, sizeof term->affinity);
    *units = (int32_t)MIN((int64_t)each * times, MAX_SLOTS);
    return true;
}

static bool affinity_read(Scanner *scanner, Dialect dialect G_GNUC_UNUSED, ResTerm *term) {
    if (scan_take(scanner, "thread"))
        return units_read(scanner, term, &term->affinity.threads);
    if (scan_take(scanner, "core"))
        return units_read(scanner, term, &term->affinity.cores);
    if (scan_take(scanner, "socket") || scan_take(scanner, "numa"))
        return units_read(scanner, term, &term->affinity.sockets);
    const bool distribute = scan_take(scanner, "distribute");
    if (!distribute && !scan_take(scanner, "cpubind") && !scan_take(scanner, "membind"))
        return scan_expected(scanner, "thread, core, socket, numa, cpubind, membind or distribute");
    const char *value = scan_expect(scanner, "=") ? word_take(scanner, "a value") : NULL;
    if (!value)
        return false;
    const bool counted = scan_take(scanner, "(");
    if (distribute && (counted || !(g_str_equal(value, "pack") || g_str_equal(value, "any"))))
        pass_over(scanner, term, "distribute= in affinity[], other than pack,");
    if (!term->affinity.threads && !term->affinity.sockets)
        term->affinity.cores = MAX(term->affinity.cores, 1);
    if (counted)
        rest_skip(scanner);
    return !counted || scan_expect(scanner, ")");
}

/* ngpus_physical, or one of the three names of the time before -gpu. */
static bool gpu_count_set(Scanner *scanner, Dialect dialect, const char *name, char *value, GpuReq *gpu) {
    const bool legacy = !g_str_equal(name, "ngpus_physical");
    if (legacy && dialect.syntax != SYNTAX_N)
        return fail(scanner->error, STATUS_BAD_INPUT,
                    "%s cannot be used with LSB_GPU_NEW_SYNTAX (gpu_syntax); use -gpu", name);
    const Suffix per = suffix_cut(value);
    int64_t count;
    if (!parse_integer(value, &count) || count < 0 || count > MAX_GPU_COUNT)
        return fail(scanner->error, STATUS_BAD_INPUT, "%s=%.60s: it must be a whole number of GPUs", name,
                    value);
    if (gpu->num.count > 0 && count > 0)
        return fail(scanner->error, STATUS_BAD_INPUT, "%s: the GPU count is given twice", name);
    if (gpu->num.count > 0)
        return true;
    gpu->num.count = (int32_t)count;
    gpu->num.per = per;
    gpu->from[GPU_NUM] = dialect.level;
    if (legacy) {
        gpu->exclusive_process = !g_str_equal(name, "ngpus_shared");
        gpu->from[GPU_MODE] = dialect.level;
    }
    return true;
}

static bool amount_read(Scanner *scanner, Dialect dialect, const char *name, const char *value,
                        Amount *amount) {
    const bool memory = g_str_equal(name, "mem");
    const bool size = memory || g_str_equal(name, "swp") || g_str_equal(name, "tmp") ||
                      (*value && g_ascii_isalpha(value[strlen(value) - 1]));
    if (!(size ? parse_size(value, dialect.mem_unit_kib, amount) : parse_milli(value, amount)) ||
        *amount < 0 || *amount > MAX_USAGE)
        return fail(scanner->error, STATUS_BAD_INPUT,
                    "%.60s=%.60s: it must be an amount, with /task, /host or /job if any", name, value);
    *amount = size && !memory ? MIN(*amount * MILLI, MAX_USAGE) : *amount;
    return true;
}

static bool phases_check(Scanner *scanner, uint32_t count) {
    return count < MAX_PHASES ||
           fail_past_limit(scanner->error, "the number of phases in rusage[]", MAX_PHASES);
}

/* An amount, or phases such as (50 10). */
static bool usage_read(Scanner *scanner, Dialect dialect, const char *name, ResTerm *term) {
    Usage usage = {.name = name, .next = term->usage, .phased = scan_take(scanner, "(")};
    Phase phases[MAX_PHASES] = {0};
    do {
        char *value = phases_check(scanner, usage.phase_count) ? word_take(scanner, "an amount") : NULL;
        if (!value)
            return false;
        usage.per = suffix_cut(value);
        Amount *amount = &phases[usage.phase_count++].amount;
        if (!amount_read(scanner, dialect, name, value, amount))
            return false;
        usage.amount = MAX(usage.amount, *amount);
    } while (usage.phased && !scan_take(scanner, ")"));
    usage.phases = arena_copy(scanner->arena, phases, usage.phase_count, sizeof *phases);
    term->usage = arena_copy(scanner->arena, &usage, 1, sizeof usage);
    return true;
}

/* Minutes, unless it ends in s, m or h. */
static bool minutes_parse(char *text, Time *time) {
    char *last = text + strlen(text) - 1;
    const char unit = g_ascii_tolower(*last);
    if (strchr("smh", unit))
        *last = '\0';
    const Time scale = (unit == 's' ? SECOND : unit == 'h' ? HOUR : MINUTE) / MILLI;
    Amount milli;
    if (!parse_milli(text, &milli) || milli < 0 || milli > TIME_MAX / scale)
        return false;
    *time = milli * scale;
    return true;
}

/* One value of duration= or decay=, for that phase of each resource since the last comma. */
static bool phase_read(Scanner *scanner, const char *name, uint32_t phase, const ResTerm *term) {
    const char *start = scanner->at;
    char *value = word_take(scanner, "a value");
    if (!value)
        return false;
    if (g_str_equal(name, "threshold"))
        return true;
    const bool is_duration = g_str_equal(name, "duration");
    Time duration = 0;
    double decay = 0;
    if (is_duration ? !minutes_parse(value, &duration) : !parse_number(value, &decay)) {
        scanner->at = start;
        return scan_expected(scanner, is_duration ? "minutes, or a number with s, m or h" : "0 or 1");
    }
    for (const Usage *usage = term->usage; usage && !usage->ends_string; usage = usage->next) {
        Phase *phases = (Phase *)usage->phases;
        if (phase < usage->phase_count && is_duration)
            phases[phase].duration = duration;
        else if (phase < usage->phase_count)
            phases[phase].decays = decay == 1;
    }
    return true;
}

/* duration= and decay=, which say when a reservation is given up, and threshold=, which is for a load. */
static bool release_read(Scanner *scanner, const char *name, ResTerm *term) {
    const bool listed = scan_take(scanner, "(");
    uint32_t phase = 0;
    do {
        if (!phases_check(scanner, phase) || !phase_read(scanner, name, phase++, term))
            return false;
    } while (listed && !scan_take(scanner, ")"));
    return true;
}

/* A comma ends a usage string, though sites also write one before its duration. */
static void usage_string_end(Scanner *scanner, const ResTerm *term) {
    scan_peek(scanner);
    if (term->usage && !g_str_has_prefix(scanner->at, "duration") && !g_str_has_prefix(scanner->at, "decay"))
        ((Usage *)term->usage)->ends_string = true;
}

static bool rusage_read(Scanner *scanner, Dialect dialect, ResTerm *term) {
    static const char *const counts[] = {"ngpus_physical", "ngpus_shared", "ngpus_excl_p", "ngpus_excl_t",
                                         NULL};
    static const char *const releases[] = {"duration", "decay", "threshold", NULL};
    const char *name = word_take(scanner, "a resource's name");
    if (!name || !scan_expect(scanner, "="))
        return false;
    if (g_str_equal(name, "ngpus"))
        return fail(scanner->error, STATUS_BAD_INPUT,
                    "ngpus cannot be reserved; use -gpu, or ngpus_physical");
    if (g_strv_contains(releases, name))
        return release_read(scanner, name, term);
    GpuOption option = GPU_MODE;
    while (option < GPU_OPTIONS && !g_str_equal(name, gpu_option_name(option)))
        option++;
    if (option == GPU_OPTIONS && !g_strv_contains(counts, name))
        return usage_read(scanner, dialect, name, term);
    if (option < GPU_GVENDOR || option == GPU_GTILE)
        return fail(scanner->error, STATUS_BAD_INPUT, "%s cannot be written in rusage[]; use -gpu", name);
    char *value = scan_word(scanner, ITEM_STOPS);
    if (!value)
        return false;
    return option == GPU_OPTIONS ? gpu_count_set(scanner, dialect, name, value, &term->gpu)
                                 : gpu_req_set(&term->gpu, option, value, dialect, scanner->error);
}

static const struct Section {
    const char *name;
    ItemReader *read;
    bool is_list; /* of items with ":" or "," between them */
} sections[] = {
    {"select", select_read, false}, {"order", order_read, true}, {"rusage", rusage_read, true},
    {"span", span_read, true},      {"same", same_read, true},   {"affinity", affinity_read, true},
    {"cu", cu_read, true},
};

static bool items_read(Scanner *scanner, Dialect dialect, const struct Section *section, ResTerm *term) {
    term->cu.given |= section->read == cu_read; /* an empty one asks for the defaults */
    for (int count = 0; scan_peek(scanner) != ']'; count++) {
        if (count == MAX_REQUEST_PARTS)
            return fail_past_limit(scanner->error, "the number of names in a resource requirement",
                                   MAX_REQUEST_PARTS);
        if (!section->read(scanner, dialect, term))
            return false;
        if (section->is_list && scan_take(scanner, ","))
            usage_string_end(scanner, term);
        else if (!section->is_list || !scan_take(scanner, ":"))
            break;
    }
    return true;
}

/* Finds the section that opens next, and moves into it. It is NULL if a bare expression comes instead. */
static bool section_open(Scanner *scanner, const struct Section **section) {
    const char *start = scanner->at;
    const char *name = g_ascii_isalpha(scan_peek(scanner)) ? scan_word(scanner, ITEM_STOPS "&!<>") : NULL;
    *section = NULL;
    if (!name || !scan_take(scanner, "[")) {
        scanner->at = start;
        return true;
    }
    Suggestion suggestion = {.typed = name};
    for (*section = sections; *section < sections + G_N_ELEMENTS(sections); ++*section)
        if (g_str_equal(name, (*section)->name))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        suggestion_offer(&suggestion, sections[i].name);
    return fail(scanner->error, STATUS_BAD_INPUT, "%.60s[] is no section; did you mean %s[]?", name,
                suggestion.nearest);
}

bool res_section_parse(Scanner *scanner, Dialect dialect, ResReq *req) {
    const struct Section *section;
    if (!section_open(scanner, &section))
        return false;
    ResChoice choices[MAX_ALTERNATIVES];
    uint32_t count = 0;
    do {
        if (count == MAX_ALTERNATIVES)
            return fail_past_limit(scanner->error, "the number of alternatives", MAX_ALTERNATIVES);
        ResTerm *term = arena_array(scanner->arena, ResTerm, 1);
        choices[count++] = (ResChoice){term, 1};
        if (!(section ? items_read(scanner, dialect, section, term) : select_read(scanner, dialect, term)))
            return false;
    } while (section && section->read == rusage_read && scan_take(scanner, "||"));
    *req = (ResReq){arena_copy(scanner->arena, choices, count, sizeof *choices), count, false};
    return !section || scan_expect(scanner, "]");
}
