/* The error for a request past a stated limit. It ends the run, where other faults only reject the job. */
#pragma once

#include "core/base/error.h"

/* Sets the error "WHAT is past the limit of N". Returns false. */
bool fail_past_limit(GError **error, const char *what, int limit);

/* The error may be NULL. */
bool error_is_past_limit(const GError *error);
