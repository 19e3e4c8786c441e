#include "sim/cli/workload_command.h"

#include <limits.h>

static bool trace_run(const Args *args, GError **error) {
    const char *const *files = args_operands(args);
    const bool scenario =
        !files[1] && (g_str_has_suffix(files[0], ".yaml") || g_str_has_suffix(files[0], ".yml"));
    SettingsInput input = args_settings_input(args, scenario ? files[0] : NULL);
    input.traces = scenario ? NULL : files;
    g_autofree char *name = g_strconcat(g_str_equal(files[0], "-") ? "standard input" : files[0],
                                        files[1] ? " and more" : "", NULL);
    return workload_command_run(args, &input, name, error);
}

const Command command_trace = {
    .name = "trace",
    .rank = 125,
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "What is in this trace?",
    .description =
        "Profiles a workload: its period, users, sizes, durations and offered load, and the rows that are no "
        "job. It reads the native CSV, SWF, lsb.acct, sacct, and the Alibaba, Helios, Acme and ITP traces, "
        "gzipped or not; - is standard input, and a .yaml file is a scenario. --to converts it to the native "
        "CSV, which replays to the same schedule.",
    .example = "gpuqsim trace lsb.acct.1 lsb.acct --to jobs.csv",
    .flags = {workload_flags, json_flags},
    .run = trace_run,
};
