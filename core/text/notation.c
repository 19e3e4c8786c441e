#include "core/text/notation.h"

#include <string.h>

/* What a number's punctuation shows. */
typedef struct {
    size_t length; /* 0 if it is no well-formed number */
    char decimal;  /* its decimal mark, or the one that its grouping implies; or 0 */
    char doubtful; /* the lone mark of 1,234 or 1.234; or 0 */
} Marks;

static size_t digit_count(const char *text) {
    size_t count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

/* The length of the mark between thousands that the text starts with, or 0. */
static size_t group_mark_length(const char *text) {
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (*text == *marks[i] && g_str_has_prefix(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

static Marks number_marks(const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    const size_t lead = digit_count(digits);
    const char *first_mark = digits + lead, *at = first_mark;
    const size_t step = lead > 0 && lead <= 3 && *digits != '0' ? group_mark_length(at) : 0;
    int groups = 0;
    for (; step && strncmp(at, first_mark, step) == 0 && digit_count(at + step) == 3; at += step + 3)
        groups++;

    Marks marks = {0};
    const bool pointed = groups > 0 && (*first_mark == '.' || *first_mark == ',');
    if ((*at == '.' || *at == ',') && !(groups && *at == *first_mark) && g_ascii_isdigit(at[1])) {
        marks.decimal = *at;
        at += 1 + digit_count(at + 1);
    } else if (pointed && groups == 1) {
        marks.doubtful = *first_mark;
    } else if (pointed) {
        marks.decimal = other_mark(*first_mark);
    }
    if (lead == 0 || (*at && *at != '%' && !g_ascii_isalpha(at[*at == ' '])))
        return (Marks){0};
    marks.length = (size_t)(at - text);
    return marks;
}

/* The decimal mark by which to read a number with this lone mark, or 0 if there is no telling. */
static char decimal_mark(const Notation *notation, char doubtful) {
    const bool comma = doubtful == ',';
    if (notation->dot_seen && !notation->comma_seen)
        return '.';
    /* Outside a file of semicolons, "0,1" may be only a list: too weak a clue to make 1.234 a thousand. */
    if (notation->comma_seen && !notation->dot_seen && (comma || notation->semicolons))
        return ',';
    if (notation->dot_seen == notation->comma_seen && comma == notation->semicolons)
        return doubtful;
    return '\0';
}

static DateOrder date_order(const Notation *notation) {
    if (notation->day_first_seen == notation->month_first_seen)
        return DATE_ORDER_UNKNOWN;
    return notation->day_first_seen ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
}

void notation_learn(Notation *notation, const char *cell) {
    const Marks marks = number_marks(cell);
    if (marks.length > 0 && !cell[marks.length]) {
        notation->dot_seen |= marks.decimal == '.';
        notation->comma_seen |= marks.decimal == ',';
        notation->number_in_doubt |= marks.doubtful && !decimal_mark(notation, marks.doubtful);
        return;
    }
    const size_t lead = digit_count(cell);
    if (lead == 0 || lead > 2)
        return;
    Time by_day, by_month;
    const bool day_first = parse_date_in_order(cell, DATE_DAY_FIRST, &by_day);
    const bool month_first = parse_date_in_order(cell, DATE_MONTH_FIRST, &by_month);
    notation->day_first_seen |= day_first && !month_first;
    notation->month_first_seen |= month_first && !day_first;
    notation->date_in_doubt |= day_first && month_first && by_day != by_month;
}

bool notation_wants_clues(const Notation *notation) {
    return (notation->number_in_doubt && !notation->dot_seen && !notation->comma_seen) ||
           (notation->date_in_doubt && !notation->day_first_seen && !notation->month_first_seen);
}

bool notation_normalize(const Notation *notation, char *cell, GError **error) {
    if (!cell[digit_count(cell)])
        return true;
    Marks marks = number_marks(cell);
    if (marks.doubtful && !(marks.decimal = decimal_mark(notation, marks.doubtful)))
        return fail(error, STATUS_BAD_INPUT,
                    "'%.40s' is ambiguous: '%c' may mark decimals or thousands; save the file with commas "
                    "between cells, decimal points and no marks between thousands",
                    cell, marks.doubtful);
    char *out = cell;
    for (size_t i = 0; i < marks.length; i++)
        if (cell[i] == marks.decimal)
            *out++ = '.';
        else if (g_ascii_isdigit(cell[i]) || i == 0)
            *out++ = cell[i];
    memmove(out, cell + marks.length, strlen(cell + marks.length) + 1);
    return true;
}

bool notation_date(const Notation *notation, const char *cell, Time *epoch, GError **error) {
    if (parse_date_in_order(cell, date_order(notation), epoch))
        return true;
    Time unused;
    if (parse_date_in_order(cell, DATE_DAY_FIRST, &unused) ||
        parse_date_in_order(cell, DATE_MONTH_FIRST, &unused))
        fail(error, STATUS_BAD_INPUT,
             "the date '%.40s' is ambiguous: the file's dates do not settle whether the day or the month is "
             "first; write them as YYYY-MM-DD",
             cell);
    return false;
}
