/* How one file writes its numbers and dates. 1,234 and 03/04/2026 can each be read two ways; the file's other
 * cells usually settle which, and where they do not the cell is refused. */
#pragma once

#include "core/base/error.h"
#include "core/base/parse.h"

/* Zeroed, it is that of a file with no clues. */
typedef struct {
    bool semicolons;           /* between cells, which is how files with decimal commas are saved */
    bool dot_seen, comma_seen; /* as a decimal mark, beyond doubt */
    bool day_first_seen, month_first_seen;
    bool number_in_doubt, date_in_doubt; /* some cell needs a clue */
} Notation;

/* Takes what clues a cell has. */
void notation_learn(Notation *notation, const char *cell);

/* Whether a cell that has been seen still waits for a clue. */
bool notation_wants_clues(const Notation *notation);

/* Whether a number that parse.h accepts can be taken as it is. */
static inline bool notation_is_plain(const Notation *notation) {
    return notation->dot_seen == notation->comma_seen ? !notation->semicolons : notation->dot_seen;
}

/* Rewrites a number such as "1.234,5", and any unit after it, as parse.h wants it. Other text is left alone.
 * Fails, with no place, if it can be read two ways. */
bool notation_normalize(const Notation *notation, char *cell, GError **error);

/* False if the cell is no date. The error is set, with no place, only if that is because of its order. */
bool notation_date(const Notation *notation, const char *cell, Time *epoch, GError **error);
