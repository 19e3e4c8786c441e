#include "workloads/sacct_rows.h"

#include "workloads/tres.h"

#include <string.h>

/* What a column can hold. */
typedef enum {
    HOLDS_ANYTHING,
    HOLDS_TEXT,  /* users' own, so perhaps a separator */
    HOLDS_LINES, /* and perhaps line breaks */
    HOLDS_NUMBER,
    HOLDS_TIME,
    HOLDS_STATE,
    HOLDS_TRES,
} Holds;

static const struct {
    const char *name;
    Holds holds;
} known_columns[] = {
    {"JobName", HOLDS_TEXT},        {"Constraints", HOLDS_TEXT}, {"WorkDir", HOLDS_TEXT},
    {"SubmitLine", HOLDS_LINES},    {"Comment", HOLDS_LINES},    {"AdminComment", HOLDS_LINES},
    {"SystemComment", HOLDS_LINES}, {"Extra", HOLDS_LINES},      {"JobID", HOLDS_NUMBER},
    {"JobIDRaw", HOLDS_NUMBER},     {"Elapsed", HOLDS_NUMBER},   {"ElapsedRaw", HOLDS_NUMBER},
    {"AllocCPUS", HOLDS_NUMBER},    {"NCPUS", HOLDS_NUMBER},     {"ReqCPUS", HOLDS_NUMBER},
    {"NNodes", HOLDS_NUMBER},       {"Submit", HOLDS_TIME},      {"Eligible", HOLDS_TIME},
    {"Start", HOLDS_TIME},          {"End", HOLDS_TIME},         {"State", HOLDS_STATE},
    {"AllocTRES", HOLDS_TRES},      {"ReqTRES", HOLDS_TRES},
};

struct SacctRows {
    Intake *intake;
    Csv *csv;
    uint32_t width;
    Holds *holds;            /* by column */
    uint32_t first_of_lines; /* the first column that can hold line breaks, or `width` */
    VEC(Slice) held;         /* the cells of a row that is being put together */
    GStringChunk *texts;     /* theirs */
    Where held_at;
    Slice *mended;
};

SacctRows *sacct_rows_new(Intake *intake, Csv *csv) {
    const uint32_t width = csv_column_count(csv);
    SacctRows *rows = g_new(SacctRows, 1);
    *rows = (SacctRows){.intake = intake,
                        .csv = csv,
                        .width = width,
                        .holds = g_new0(Holds, width),
                        .first_of_lines = width,
                        .texts = g_string_chunk_new(4096),
                        .mended = g_new(Slice, width)};
    for (uint32_t place = width; place-- > 0;) {
        for (size_t i = 0; i < G_N_ELEMENTS(known_columns); i++)
            if (csv_names_match(csv_column_name(csv, place), known_columns[i].name))
                rows->holds[place] = known_columns[i].holds;
        if (rows->holds[place] == HOLDS_LINES)
            rows->first_of_lines = place;
    }
    return rows;
}

void sacct_rows_free(SacctRows *rows) {
    g_free(rows->holds);
    g_free(rows->held.items);
    g_string_chunk_free(rows->texts);
    g_free(rows->mended);
    g_free(rows);
}

static bool cell_fits(Holds holds, const char *text) {
    switch (holds) {
    case HOLDS_NUMBER:
        return g_ascii_isdigit(*text);
    case HOLDS_TIME:
        return (g_ascii_isdigit(*text) && strlen(text) >= strlen("2026-03-04")) ||
               g_str_equal(text, "Unknown") || g_str_equal(text, "None");
    case HOLDS_STATE:
        return g_ascii_isupper(text[0]) && g_ascii_isupper(text[1]);
    case HOLDS_TRES:
        return !*text || strchr(text, '=');
    default:
        return true;
    }
}

/* Gives the surplus cells to the first column of free text with which all the others make sense. A list of
 * resources whose commas were taken for separators is no such text: the job would lose its GPUs to it. */
static bool mend_surplus(SacctRows *rows, const Slice *cells, uint32_t count) {
    const uint32_t surplus = count - rows->width;
    for (uint32_t taker = 0; taker < rows->width; taker++) {
        bool fits = rows->holds[taker] == HOLDS_TEXT || rows->holds[taker] == HOLDS_LINES;
        for (uint32_t place = 0; fits && place < rows->width; place++) {
            rows->mended[place] = cells[place + (place > taker ? surplus : 0)];
            fits = cell_fits(rows->holds[place], rows->mended[place].text);
        }
        for (uint32_t i = 1; fits && i <= surplus; i++)
            fits = !tres_starts(cells[taker + i].text);
        if (!fits)
            continue;
        g_autoptr(GString) text = g_string_new(cells[taker].text);
        for (uint32_t i = 1; i <= surplus; i++)
            g_string_append(g_string_append_c(text, '|'), cells[taker + i].text);
        rows->mended[taker] = (Slice){g_string_chunk_insert(rows->texts, text->str), text->len};
        return true;
    }
    return false;
}

static void skip_damaged(SacctRows *rows, Where where, uint32_t count) {
    g_autofree char *cause = count ? g_strdup_printf("it has %u cell%s, but the header has %u", count,
                                                     count == 1 ? "" : "s", rows->width)
                                   : g_strdup("it has bytes that are not text");
    intake_skip_damaged(rows->intake, where, cause);
}

static void drop_held(SacctRows *rows) {
    if (rows->held.count > 0)
        skip_damaged(rows, rows->held_at, rows->held.count);
    rows->held.count = 0;
}

/* The first cell of a further line goes on with a text that is not used, so it is dropped. */
static void hold(SacctRows *rows, const Slice *cells, uint32_t count) {
    const bool further = rows->held.count > 0;
    if (!further)
        rows->held_at = csv_where(rows->csv);
    for (uint32_t i = further; i < count; i++)
        *vec_add(&rows->held) = (Slice){g_string_chunk_insert(rows->texts, cells[i].text), cells[i].length};
}

/* Whether a line goes on with the text in the last column of the row before it. */
static bool is_run_on(const SacctRows *rows, const Slice *cells, uint32_t count) {
    return rows->holds[rows->width - 1] == HOLDS_LINES && count > 0 && count * 2 < rows->width &&
           !g_ascii_isdigit(*cells[0].text);
}

Slice *sacct_rows_next(SacctRows *rows, Where *where, GError **error) {
    uint32_t count;
    for (Slice *cells; (cells = csv_ragged_row(rows->csv, csv_is_quoted(rows->csv), &count, error));) {
        if (count >= rows->width || count == 0)
            drop_held(rows);
        if (rows->held.count == 0)
            g_string_chunk_clear(rows->texts);
        *where = csv_where(rows->csv);
        if (count < rows->width && (rows->held.count > 0 || count > rows->first_of_lines)) {
            hold(rows, cells, count);
            if (rows->held.count < rows->width)
                continue;
            cells = rows->held.items;
            count = rows->held.count;
            *where = rows->held_at;
            rows->held.count = 0;
        }
        if (count == rows->width)
            return cells;
        if (count > rows->width && mend_surplus(rows, cells, count))
            return rows->mended;
        if (!is_run_on(rows, cells, count))
            skip_damaged(rows, *where, count);
    }
    drop_held(rows);
    return NULL;
}
