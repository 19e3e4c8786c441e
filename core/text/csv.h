/* Tables as people save them: commas, semicolons, tabs or bars between cells, a title above the header, empty
 * rows, blanks round cells. Also cells written so that a spreadsheet takes them as text. */
#pragma once

#include "core/text/notation.h"
#include "core/text/source.h"

typedef struct Csv Csv;

/* Reads up to the header: the first row with two of the `known` column names, which end with NULL; failing
 * that, the first with one. The source must outlive the table. */
Csv *csv_open(Source *source, const char *const *known, GError **error);
void csv_close(Csv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Csv, csv_close)

/* Whether two names are the same but for letter case and all that is not a letter or a digit. */
bool csv_names_match(const char *a, const char *b);

/* The header's names, as written. */
uint32_t csv_column_count(const Csv *csv);
const char *csv_column_name(const Csv *csv, uint32_t column);

/* The first column whose name matches, or -1. */
int csv_column(const Csv *csv, const char *name);

/* The next row that is not empty, a comment or the header again: a trimmed cell for each column. NULL at the
 * end, and also, with the error set, on a row that does not fit the header. */
Slice *csv_row(Csv *csv, GError **error);

/* Where the last row began, or the header before any row has been read. */
Where csv_where(const Csv *csv);

/* How the file writes numbers and dates: pass a cell through notation_normalize before parsing it as a
 * number. */
const Notation *csv_notation(const Csv *csv);

/* For logs that quote nothing and whose rows may be damaged: the cells of the next line that csv_row would
 * not pass over, however many. With `quoted`, quotes count after all. A line with a NUL in it has none. NULL
 * as for csv_row. */
Slice *csv_ragged_row(Csv *csv, bool quoted, uint32_t *count, GError **error);

/* Whether the file was written by a spreadsheet or the like, which quotes cells, and not joined with bars. */
bool csv_is_quoted(const Csv *csv);

/* Appends a cell of text, in quotes if it needs them, and after an apostrophe if a spreadsheet would run it
 * as a formula. Numbers are left as they are. */
void csv_append_text(GString *out, const char *text);

/* Takes that apostrophe off again. */
Slice csv_unescape(Slice cell);
