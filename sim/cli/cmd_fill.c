#include "sim/cli/study_command.h"
#include "sim/output/study_text.h"
#include "sim/study/fill.h"

static bool fill(const Args *args, GError **error) {
    g_autoptr(StudyCommand) command = study_command_open(args, &fill_kind, error);
    g_autoptr(json_t) result = command ? fill_conduct(command->study, error) : NULL;
    return result && study_command_report(command, result, print_fill, error);
}

const Command command_fill = {
    .name = "fill",
    .rank = 60,
    .operands = "[SCENARIO...]",
    .max_operands = INT_MAX,
    .summary = "How full does a placement policy get the cluster before requests stop fitting?",
    .description = "Offers the trace's jobs to the idle cluster in ten random orders, with random copies, "
                   "until they ask for 130% of its GPUs. No job leaves, and times are ignored. Reports how "
                   "much is allocated at each percent arrived.",
    .example = "gpuqsim fill cluster.yaml --vary scheduler.placement=best-fit,fgd",
    .flags = {vary_flags, study_flags, scenario_flags, json_flags},
    .run = fill,
};
