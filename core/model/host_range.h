/* LSF's ranges of host names. */
#pragma once

#include "core/base/error.h"

/* Appends the names of "h[01-03]" or "a[1,3]b[1:2]" to an array of owned strings, which may not pass
 * MAX_HOSTS in all. The error has no place. */
bool host_range_expand(const char *pattern, GPtrArray *names, GError **error);
