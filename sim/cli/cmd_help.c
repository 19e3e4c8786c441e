#include "sim/cli/commands.h"

static bool run_help(const Args *args, GError **error) {
    const char *name = args_operands(args)[0];
    if ((name != NULL) + args_has(args, "--man") + args_has(args, "--completion") > 1)
        return fail_at(error, NOWHERE, "help takes one of COMMAND, --man and --completion");
    const Command *command = name ? commands_find(name, error) : NULL;
    if (name && !command)
        return false;
    if (command)
        help_print_command(command);
    else if (args_has(args, "--man"))
        help_print_manual();
    else if (args_has(args, "--completion"))
        help_print_completion();
    else
        help_print_overview();
    return true;
}

static const Flag flags[] = {
    {.name = "--man", .help = "Print the manual page, as roff"},
    {.name = "--completion", .help = "Print the script for bash's completion"},
    {0},
};

const Command command_help = {
    .name = "help",
    .rank = 1000,
    .operands = "[COMMAND]",
    .max_operands = 1,
    .summary = "How is a command used?",
    .description = "Lists the commands, or describes one.",
    .example = "gpuqsim help run",
    .flags = {flags},
    .run = run_help,
};
