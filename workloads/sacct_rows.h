/* The rows of sacct's output. It quotes nothing, so a command line or a name may hold its separator or a line
 * break; such rows are put together again here. */
#pragma once

#include "core/text/csv.h"
#include "workloads/intake.h"

typedef struct SacctRows SacctRows;

SacctRows *sacct_rows_new(Intake *intake, Csv *csv);
void sacct_rows_free(SacctRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SacctRows, sacct_rows_free)

/* A cell for each column, and where the row began. Rows past mending are counted as damaged. NULL as for
 * csv_row. */
Slice *sacct_rows_next(SacctRows *rows, Where *where, GError **error);
