/* The fuzz targets, which scripts/fuzz runs. Each takes any input, and stops the program if the product
 * breaks a promise. They run in a scratch copy of tests/fuzz/stage. */
#pragma once

#include "core/base/error.h"

typedef struct {
    const char *name;
    void (*take)(const char *text); /* the input up to its first NUL; or else `scenario`, to run that */
    const char *file;               /* if set, the whole input is written there first */
    const char *scenario;
} Target;

/* Each list ends with {0}. */
extern const Target text_targets[], run_targets[];

/* Gives `ok`. A failure must blame the input, and a success must leave no error. Clears the error. */
bool accepted(bool ok, GError **error);

/* Whether no path in the text could lead out of the working folder. */
bool stays_inside(const char *text);

/* Loads, builds and binds a scenario, and runs it for a while under the audit if it is small. */
void scenario_try(const char *yaml);
