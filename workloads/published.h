/* What the readers of published tables share. */
#pragma once

#include "workloads/format.h"

typedef struct {
    const Column *columns;
    FieldSet misnamed; /* fields whose names the table has, for columns that mean something else */
    RowHook *hook;     /* optional, with its data */
    const void *data;
} Published;

/* Hands in every row. A column that someone has added for a job field is not read, and draws a warning. */
bool published_read(Intake *intake, Csv *csv, Published table, GError **error);
