/* The cell writer of csv.h, and its inverse. */
#include "core/text/csv.h"

#include <csv.h>
#include <string.h>

/* Apostrophes are passed over, so that text which already looks escaped survives the round trip too. */
static bool needs_apostrophe(const char *text) {
    const char *start = text;
    while (*start == '\'' || *start == ' ')
        start++;
    double number;
    return *start && strchr("=+-@\t\r", *start) && !parse_number(text, &number);
}

void csv_append_text(GString *out, const char *text) {
    /* Letters and digits sort after the comma, so most text is cleared without a search. */
    bool quoted = false;
    size_t length = 0;
    for (; text[length]; length++)
        if ((unsigned char)text[length] <= ',' && strchr(",\"\r\n", text[length]))
            quoted = true;
    g_autofree char *escaped = NULL;
    if (!g_ascii_isalnum(*text) && needs_apostrophe(text)) {
        text = escaped = g_strconcat("'", text, NULL);
        length++;
    }
    if (!quoted) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    const size_t from = out->len, room = 2 * length + 2;
    g_string_set_size(out, from + room);
    g_string_truncate(out, from + csv_write(out->str + from, room, text, length));
}

Slice csv_unescape(Slice cell) {
    return *cell.text == '\'' && needs_apostrophe(cell.text + 1) ? (Slice){cell.text + 1, cell.length - 1}
                                                                 : cell;
}
