/* compare: which variants differ from the first, by paired replications on common random draws. */
#pragma once

#include "sim/study/study.h"

extern const StudyKind compare_kind;

json_t *compare_conduct(Study *study, GError **error);
