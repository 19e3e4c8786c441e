#include "sim/output/print.h"

#include "core/base/parse.h"

#include <stdio.h>
#include <unistd.h>

void print_json(const json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_DIGITS | JSON_ENCODE_ANY);
    putchar('\n');
}

/* Besides control characters, those that turn the direction of writing can disguise what follows them. */
static bool acts_on_terminal(gunichar c) {
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static char *make_visible(const char *text, bool keep_lines) {
    g_autofree char *valid = text_as_utf8(text);
    GString *visible = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (!acts_on_terminal(c) || (keep_lines && c == '\n'))
            g_string_append_unichar(visible, c);
        else
            g_string_append_printf(visible, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
    }
    return g_string_free(visible, false);
}

char *text_visible(const char *text) {
    return make_visible(text, false);
}

void print_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *visible = make_visible(text, true);
    fputs(visible, stdout);
}

int text_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

void print_wrapped(const char *text, int indent, int width) {
    g_autofree char *visible = text_visible(text);
    g_auto(GStrv) words = g_strsplit(visible, " ", -1);
    int column = indent;
    for (char **word = words; *word; word++) {
        if (word > words && column + 1 + text_width(*word) > width) {
            printf("\n%*s", indent, "");
            column = indent;
        } else if (word > words) {
            putchar(' ');
            column++;
        }
        fputs(*word, stdout);
        column += text_width(*word);
    }
    putchar('\n');
}

void print_error(const char *message) {
    g_autofree char *visible = make_visible(message, true);
    fprintf(stderr, "gpuqsim: %s\n", visible);
}

static void print_warning(const char *warning) {
    g_autofree char *visible = text_visible(warning);
    fprintf(stderr, "warning: %s\n", visible);
}

void print_warnings(const Warnings *warnings) {
    for (size_t i = 0; i < warnings->count; i++)
        print_warning(warnings->items[i]);
}

void print_warning_list(const json_t *warnings) {
    for (size_t i = 0; i < json_array_size(warnings); i++)
        print_warning(json_string_value(json_array_get(warnings, i)));
}

struct Table {
    char *alignment;
    size_t columns;
    int *widths;
    GPtrArray *cells;
};

Table *table_new(const char *alignment) {
    Table *table = g_new(Table, 1);
    const size_t columns = strlen(alignment);
    *table =
        (Table){g_strdup(alignment), columns, g_new0(int, columns), g_ptr_array_new_with_free_func(g_free)};
    return table;
}

Table *table_with_headings(const char *alignment, const char *const *headings) {
    Table *table = table_new(alignment);
    for (; *headings; headings++)
        table_cell(table, "%s", *headings);
    return table;
}

void table_free(Table *table) {
    if (!table)
        return;
    g_ptr_array_unref(table->cells);
    g_free(table->widths);
    g_free(table->alignment);
    g_free(table);
}

void table_cell(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *cell = text_visible(text);
    int *width = &table->widths[table->cells->len % table->columns];
    *width = MAX(*width, text_width(cell));
    g_ptr_array_add(table->cells, cell);
}

void table_print(const Table *table, int indent) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < table->cells->len; i++) {
        const size_t column = i % table->columns;
        const char *cell = table->cells->pdata[i];
        const int padding = table->widths[column] - text_width(cell);
        const int before = table->alignment[column] == 'r' ? padding : 0;
        g_string_append_printf(line, "%*s%s%*s", before + (column ? 2 : indent), "", cell, padding - before,
                               "");
        if (column + 1 == table->columns || i + 1 == table->cells->len) {
            puts(g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
}

struct Progress {
    char *label;
    bool on_terminal, drawn;
    int64_t began, next_drawing; /* in microseconds */
};

Progress *progress_new(const char *label) {
    Progress *progress = g_new(Progress, 1);
    const int64_t now = g_get_monotonic_time();
    *progress = (Progress){text_visible(label), isatty(STDERR_FILENO), false, now, now + G_USEC_PER_SEC};
    return progress;
}

bool progress_is_shown(const Progress *progress) {
    return progress->on_terminal;
}

void progress_update(Progress *progress, double part_done) {
    static const char bar[] = "##############################";
    const int64_t now = g_get_monotonic_time();
    if (!progress->on_terminal || now < progress->next_drawing)
        return;
    progress->next_drawing = now + G_USEC_PER_SEC / 10;
    progress->drawn = true;
    const double part = CLAMP(part_done, 0, 1);
    const int width = (int)strlen(bar);
    fprintf(stderr, "\r%s [%-*.*s] %3d%%", progress->label, width, (int)(part * width), bar,
            (int)(part * 100));
    if (part >= 0.001) {
        const double seconds = (double)(now - progress->began) / G_USEC_PER_SEC * (1 - part) / part;
        fprintf(stderr, ", %s left", format_span(((Time)seconds + 1) * SECOND).text);
    }
    fputs("\033[K", stderr);
}

void progress_free(Progress *progress) {
    if (!progress)
        return;
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    g_free(progress->label);
    g_free(progress);
}
