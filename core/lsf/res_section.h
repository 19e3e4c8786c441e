/* The sections of a resource requirement, for res_parse.c. */
#pragma once

#include "core/lsf/res_req.h"

/* Reads one section, such as rusage[...], or a bare expression, which is a select[]. */
bool res_section_parse(Scanner *scanner, Dialect dialect, ResReq *section);
