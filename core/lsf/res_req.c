/* Merging and printing. res_parse.c does the reading. */
#include "core/lsf/res_req.h"

#include "core/base/parse.h"

static const ResTerm no_term;
static const ResChoice only_choice = {&no_term, 1};
const ResReq res_req_none = {&only_choice, 1, false};

const Usage *usage_find(const Usage *list, const char *name) {
    while (list && !g_str_equal(list->name, name))
        list = list->next;
    return list;
}

const Word *words_with(Arena *arena, const Word *list, const char *text) {
    const Word **link = &list;
    while (*link && !g_str_equal((*link)->text, text))
        link = (const Word **)&(*link)->next;
    if (!*link)
        *link = arena_copy(arena, &(Word){text, NULL}, 1, sizeof(Word));
    return list;
}

void words_print(const Word *list, const char *joint, GString *text) {
    for (; list; list = list->next)
        g_string_append_printf(text, "%s%s", list->text, list->next ? joint : "");
}

/* A new list, since the choices of a requirement share theirs. Adds the words of both to `count`. */
static const Word *words_unite(Arena *arena, const Word *first, const Word *second, int *count) {
    const Word *both = NULL;
    for (; first; first = first->next, ++*count)
        both = words_with(arena, both, first->text);
    for (; second; second = second->next, ++*count)
        both = words_with(arena, both, second->text);
    return both;
}

/* Puts a copy of an item in its place by name, unless one of that name is there. */
static void usage_insert(Arena *arena, const Usage **list, const Usage *item) {
    while (*list && g_strcmp0((*list)->name, item->name) < 0)
        list = (const Usage **)&(*list)->next;
    if (*list && g_str_equal((*list)->name, item->name))
        return;
    Usage *copy = arena_copy(arena, item, 1, sizeof *item);
    copy->next = *list;
    *list = copy;
}

static const Usage *usages_unite(Arena *arena, const Usage *high, const Usage *low, int *count) {
    const Usage *both = NULL;
    for (; high; high = high->next, ++*count)
        usage_insert(arena, &both, high);
    for (; low; low = low->next, ++*count)
        usage_insert(arena, &both, low);
    return both;
}

/* `joined` says that `low` is an earlier part of the same level. */
static bool term_merge(Arena *arena, const ResTerm *high, const ResTerm *low, bool joined, ResTerm *term,
                       GError **error) {
    int names = 0;
    *term = *high;
    term->select =
        joined ? expr_and(arena, low->select, high->select) : expr_and(arena, high->select, low->select);
    term->order = words_unite(arena, joined || !high->order ? low->order : NULL, high->order, &names);
    term->usage = usages_unite(arena, high->usage, low->usage, &names);
    term->same = words_unite(arena, low->same, high->same, &names);
    term->unmodelled = words_unite(arena, low->unmodelled, high->unmodelled, &names);
    term->gpu = low->gpu;
    gpu_req_overlay(&term->gpu, &high->gpu);
    if (!high->span.given)
        term->span = low->span;
    if (!high->affinity.threads && !high->affinity.cores && !high->affinity.sockets)
        term->affinity = low->affinity;
    if (term->select && term->select->terms > MAX_EXPRESSION_TERMS)
        return fail_past_limit(error, "the number of terms in an expression", MAX_EXPRESSION_TERMS);
    return names <= MAX_REQUEST_PARTS ||
           fail_past_limit(error, "the number of names in a resource requirement", MAX_REQUEST_PARTS);
}

/* Each choice of `high` with each of `low`, which are of one term. */
static bool choices_merge(Arena *arena, ResReq high, ResReq low, bool joined, ResReq *merged,
                          GError **error) {
    const uint32_t count = high.choice_count * low.choice_count;
    if (count > MAX_ALTERNATIVES)
        return fail_past_limit(error, "the number of alternatives", MAX_ALTERNATIVES);
    ResChoice *choices = arena_array(arena, ResChoice, count);
    for (uint32_t i = 0; i < count; i++) {
        const ResChoice *own = &high.choices[i / low.choice_count];
        ResTerm *terms = arena_array(arena, ResTerm, own->term_count);
        for (uint32_t j = 0; j < own->term_count; j++)
            if (!term_merge(arena, &own->terms[j], low.choices[i % low.choice_count].terms, joined, &terms[j],
                            error))
                return false;
        choices[i] = (ResChoice){terms, own->term_count};
    }
    *merged = (ResReq){choices, count, high.braced};
    return true;
}

bool res_req_join(Arena *arena, ResReq *req, const ResReq *later, GError **error) {
    return choices_merge(arena, *later, *req, true, req, error);
}

bool res_req_merge(Arena *arena, ResReq *req, const ResReq *lower, GError **error) {
    return lower->braced || choices_merge(arena, *req, *lower, false, req, error);
}

/* Starts a section, with a blank before it unless it is the first. */
static GString *section_open(GString *text, size_t start, const char *name) {
    g_string_append_printf(text, "%s%s[", text->len > start ? " " : "", name);
    return text;
}

/* Starts an item, with a colon before it unless it is the first of its section. */
static GString *item_open(GString *text, const char *name) {
    g_string_append_printf(text, "%s%s=", text->str[text->len - 1] == '[' ? "" : ":", name);
    return text;
}

static void rusage_print(const ResTerm *term, GString *text) {
    static const GpuOption options[] = {GPU_NUM,   GPU_GVENDOR, GPU_GMODEL, GPU_GMEM,
                                        GPU_GLINK, GPU_NVLINK,  GPU_MIG};
    for (const Usage *usage = term->usage; usage; usage = usage->next) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        const bool memory = g_str_equal(usage->name, "mem");
        g_ascii_formatd(number, sizeof number, "%.15g",
                        (double)usage->amount / (memory ? 1.0 : (double)MILLI));
        g_string_append_printf(item_open(text, usage->name), "%s%s%s", number, memory ? "M" : "",
                               suffix_text(usage->per));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (term->gpu.from[options[i]] != LEVEL_NONE)
            gpu_option_print(
                &term->gpu, options[i],
                item_open(text, options[i] == GPU_NUM ? "ngpus_physical" : gpu_option_name(options[i])));
}

static void span_print(const ResTerm *term, GString *text) {
    static const char *const keys[] = {[SPAN_ANY] = "hosts",
                                       [SPAN_ONE] = "hosts",
                                       [SPAN_TILE] = "ptile",
                                       [SPAN_BLOCK] = "block",
                                       [SPAN_STRIPE] = "stripe"};
    const Span kind = term->span.kind;
    if (kind == SPAN_STRIPE && term->span.size == 0)
        g_string_append(text, keys[kind]);
    else if (term->span.size == PTILE_ALL_SLOTS)
        g_string_append(item_open(text, keys[kind]), "'!'");
    else if (term->span.given)
        g_string_append_printf(item_open(text, keys[kind]), "%d",
                               kind == SPAN_ANY ? -1 : MAX(term->span.size, 1));
    if (term->gpu.gtile)
        gpu_option_print(&term->gpu, GPU_GTILE, item_open(text, "gtile"));
}

static void term_print(const ResTerm *term, GString *text) {
    const size_t start = text->len;
    if (term->select) {
        expr_print(term->select, section_open(text, start, "select"));
        g_string_append_c(text, ']');
    }
    if (term->order) {
        words_print(term->order, ":", section_open(text, start, "order"));
        g_string_append_c(text, ']');
    }
    if (term->usage || term->gpu.from[GPU_NUM] != LEVEL_NONE) {
        rusage_print(term, section_open(text, start, "rusage"));
        g_string_append_c(text, ']');
    }
    if (term->span.given || term->gpu.gtile) {
        span_print(term, section_open(text, start, "span"));
        g_string_append_c(text, ']');
    }
    if (term->same) {
        words_print(term->same, ":", section_open(text, start, "same"));
        g_string_append_c(text, ']');
    }
    const int32_t bound = term->affinity.threads + term->affinity.cores + term->affinity.sockets;
    if (bound)
        g_string_append_printf(section_open(text, start, "affinity"), "%s(%d)]",
                               term->affinity.threads ? "thread"
                               : term->affinity.cores ? "core"
                                                      : "socket",
                               bound);
}

static void choice_print(const ResChoice *choice, GString *text) {
    for (uint32_t i = 0; i < choice->term_count; i++) {
        g_string_append(text, i ? " + " : "");
        if (choice->terms[i].tasks)
            g_string_append_printf(text, "%d*", choice->terms[i].tasks);
        term_print(&choice->terms[i], g_string_append_c(text, '{'));
        g_string_append_c(text, '}');
    }
}

void res_req_print(const ResReq *req, GString *text) {
    if (req->choice_count == 1 && req->choices->term_count == 1 && !req->choices->terms->tasks) {
        term_print(req->choices->terms, text);
        return;
    }
    for (uint32_t i = 0; i < req->choice_count; i++)
        choice_print(&req->choices[i], g_string_append(text, i ? " || " : ""));
}
