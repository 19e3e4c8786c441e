/* check: whether any metric of some scenarios has become worse than in a baseline. */
#pragma once

#include "sim/study/study.h"

extern const StudyKind check_kind;

/* `tolerances` is a list of texts such as "wait_s.p95=2%", "wait_s.p95=60s" or "2%", and ends with NULL. The
 * result's `passed` is the answer. */
json_t *check_conduct(Study *study, const char *baseline_path, const char *const *tolerances, GError **error);

/* Runs the scenarios for a new baseline, which is the result's `baseline`. It writes nothing to that path. */
json_t *check_update(Study *study, const char *baseline_path, const char *const *tolerances, GError **error);
