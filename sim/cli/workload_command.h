/* What `trace` and `generate` share. */
#pragma once

#include "sim/cli/command.h"

extern const Flag workload_flags[]; /* --to --set --seed */

/* Loads and scales the workload, writes it if --to asks, and prints its profile under that name. */
bool workload_command_run(const Args *args, const SettingsInput *input, const char *name, GError **error);
