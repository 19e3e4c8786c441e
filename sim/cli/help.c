/* --help, the manual page, docs/commands.md and bash's completion, from the commands' descriptions. */
#include "sim/cli/commands.h"

#include "sim/output/print.h"

#include <stdio.h>

enum {
    HELP_WIDTH = 80
};

static const char purpose[] = "simulate GPU cluster scheduling under IBM LSF's rules";
static const char streams[] = "Results go to standard output, and progress and warnings to standard error. "
                              "No file is written unless a flag asks for it.";
static const char *const statuses[] = {
    [STATUS_OK] = "Done",
    [STATUS_UNMET] = "A check failed, or a goal cannot be met",
    [STATUS_BAD_INPUT] = "Bad usage or input, told as file:line: cause",
    [STATUS_FAULT] = "Anything else, such as a full disk, a closed pipe or Ctrl-C",
};

static char *command_usage(const Command *command) {
    const bool operands = command->operands && *command->operands;
    return g_strconcat("gpuqsim ", command->name, operands ? " " : "", operands ? command->operands : "",
                       command_flag(command, 0) ? " [FLAG...]" : "", NULL);
}

static char *flag_usage(const Flag *flag) {
    return g_strjoin(" ", flag->name, flag->value, NULL);
}

static char *flag_help(const Flag *flag) {
    return g_strconcat(flag->help, flag->repeats ? " (may be repeated)" : "", NULL);
}

/* Line breaks part the paragraphs of a description. */
static char **command_paragraphs(const Command *command) {
    return g_regex_split_simple("\n+", command->description ? command->description : "", 0, 0);
}

/* A term, and its meaning in a column beside it. */
static void print_entry(const char *term, int term_width, const char *meaning) {
    printf("  %-*s  ", term_width, term);
    print_wrapped(meaning, term_width + 4, HELP_WIDTH);
}

void help_print_overview(void) {
    printf("gpuqsim: %s\n\nUsage: gpuqsim COMMAND [ARGUMENT...]\n"
           "       gpuqsim COMMAND --help\n       gpuqsim --version\n\nCommands:\n",
           purpose);
    int width = 0;
    for (size_t i = 0; commands_at(i); i++)
        width = MAX(width, (int)strlen(commands_at(i)->name));
    for (size_t i = 0; commands_at(i); i++)
        print_entry(commands_at(i)->name, width, commands_at(i)->summary);
    puts("\nExamples:");
    for (size_t i = 0; commands_at(i); i++)
        printf("  %s\n", commands_at(i)->example);
    putchar('\n');
    print_wrapped(streams, 0, HELP_WIDTH);
    puts("\nExit status:");
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        printf("  %zu  %s\n", i, statuses[i]);
}

void help_print_command(const Command *command) {
    g_autofree char *usage = command_usage(command);
    printf("Usage: %s\n\n", usage);
    print_wrapped(command->summary, 0, HELP_WIDTH);
    g_auto(GStrv) paragraphs = command_paragraphs(command);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        putchar('\n');
        print_wrapped(*paragraph, 0, HELP_WIDTH);
    }
    int width = 0;
    for (size_t i = 0; command_flag(command, i); i++) {
        g_autofree char *term = flag_usage(command_flag(command, i));
        width = MAX(width, (int)strlen(term));
    }
    if (width > 0)
        puts("\nFlags:");
    for (size_t i = 0; command_flag(command, i); i++) {
        g_autofree char *term = flag_usage(command_flag(command, i));
        g_autofree char *help = flag_help(command_flag(command, i));
        print_entry(term, width, help);
    }
    printf("\nExample:\n  %s\n", command->example);
}

/* Requests, then a line of text that roff prints as it is typed, so that it can be pasted into a shell. */
static void print_roff(const char *requests, const char *text) {
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    printf("%s\\&", requests);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < G_N_ELEMENTS(escapes) && escapes[*c])
            fputs(escapes[*c], stdout);
        else
            putchar(*c);
    putchar('\n');
}

static void print_manual_section(const Command *command) {
    g_autofree char *usage = command_usage(command);
    print_roff(".SS ", usage);
    print_roff("", command->summary);
    g_auto(GStrv) paragraphs = command_paragraphs(command);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        print_roff(".PP\n", *paragraph);
    for (size_t i = 0; command_flag(command, i); i++) {
        g_autofree char *term = flag_usage(command_flag(command, i));
        g_autofree char *help = flag_help(command_flag(command, i));
        print_roff(".TP\n.B ", term);
        print_roff("", help);
    }
    print_roff(".TP\nExample:\n.B ", command->example);
}

void help_print_manual(void) {
    printf(".TH GPUQSIM 1 \"\" \"gpuqsim %s\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\ngpuqsim \\- %s\n",
           GPUQSIM_VERSION, purpose);
    print_roff(".SH SYNOPSIS\n", "gpuqsim COMMAND [ARGUMENT...]");
    print_roff(".br\n", "gpuqsim [COMMAND] --help");
    print_roff(".br\n", "gpuqsim --version");
    print_roff(".SH DESCRIPTION\n", streams);
    puts(".SH COMMANDS");
    for (size_t i = 0; commands_at(i); i++)
        print_manual_section(commands_at(i));
    puts(".SH EXIT STATUS");
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        printf(".TP\n.B %zu\n", i);
        print_roff("", statuses[i]);
    }
}

void help_print_markdown(void) {
    puts(
        "# Commands\n\nThis page is the program's own help, as `gpuqsim help --markdown` prints it. "
        "A flag's value may also be\ngiven as `--flag=VALUE`. [results.md](results.md#output-files) says how "
        "files are written.\n\n```text");
    help_print_overview();
    puts("```");
    for (size_t i = 0; commands_at(i); i++) {
        printf("\n## %s\n\n```text\n", commands_at(i)->name);
        help_print_command(commands_at(i));
        puts("```");
    }
}

/* The names of a command's flags, or of those whose value is no path. */
static void print_flag_names(const Command *command, bool only_text) {
    const Flag *flag;
    for (size_t i = 0; (flag = command_flag(command, i)); i++)
        if (!only_text || (flag->value && flag->kind == VALUE_TEXT))
            printf("%s ", flag->name);
}

void help_print_completion(void) {
    fputs("# Completion of gpuqsim for bash, from `gpuqsim help --completion`.\n"
          "_gpuqsim() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local flags= text_flags= commands='",
          stdout);
    for (size_t i = 0; commands_at(i); i++)
        printf("%s ", commands_at(i)->name);
    puts("'\n    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; commands_at(i); i++) {
        printf("    %s) flags='", commands_at(i)->name);
        print_flag_names(commands_at(i), false);
        fputs("' text_flags='", stdout);
        print_flag_names(commands_at(i), true);
        puts("' ;;");
    }
    puts("    esac\n"
         "    COMPREPLY=()\n"
         "    if ((COMP_CWORD == 1)); then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$commands --help --version\" -- \"$word\")\n"
         "    elif [[ \" $text_flags\" == *\" $previous \"* ]]; then\n"
         "        return\n"
         "    elif [[ $word == -* ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$flags --help\" -- \"$word\")\n"
         "    elif [[ $previous == help ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$commands\" -- \"$word\")\n"
         "    else\n"
         "        mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n"
         "    fi\n"
         "}\n"
         "complete -o filenames -F _gpuqsim gpuqsim");
}
