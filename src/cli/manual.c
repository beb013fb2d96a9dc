#include <string.h>

#include "flag_list.h"
#include "help.h"
#include "hoodlet/version.h"

/* Escaped for roff, so that it can also be copied into a shell. */
static void print_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                             : *text == '\n' ? "\n\\&"
                                             : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*text);
    }
}

static void print_flags(const cli_command *command, bool are_general)
{
    cli_flag_entry flag;
    for (size_t position = 0; cli_flag_next(command, &position, &flag);) {
        const hl_option_info *option = &flag.option;
        if ((strcmp(option->group, "general") == 0) != are_general)
            continue;
        fputs(".TP\n\\fB", stdout);
        print_text(flag.dashes);
        print_text(option->name);
        fputs("\\fR \\fI", stdout);
        print_text(option->value_name ? option->value_name : "");
        fputs("\\fR\n", stdout);
        print_text(option->help);
        if (option->default_value) {
            fputs(" (default: ", stdout);
            print_text(option->default_value);
            putchar(')');
        }
        putchar('\n');
    }
}

static void print_command(const cli_command *command)
{
    printf(".SS hoodlet %s ", command->name);
    print_text(command->operands ? command->operands : "");
    putchar('\n');
    print_text(command->summary);
    fputs(".\n", stdout);
    print_text(command->details ? command->details : "");
    fputs("\n.PP\n.RS 4\n.EX\n", stdout);
    print_text(command->examples);
    fputs("\n.EE\n.RE\n", stdout);
    print_flags(command, false);
}

static hl_status run(const cli_call *call, hl_error *err)
{
    (void)call, (void)err;
    printf(".TH HOODLET 1 \"\" \"Hoodlet %s\"\n.nh\n.ad l\n", hl_version());
    fputs(".SH NAME\nhoodlet \\- " CLI_PURPOSE "\n"
          ".SH SYNOPSIS\n.B hoodlet\n.I COMMAND\n.RI [ ARGUMENTS ]\n.RI [ OPTIONS ]\n"
          ".SH COMMANDS\n",
          stdout);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(*command);
    fputs(".SH OPTIONS OF EVERY COMMAND\n", stdout);
    print_flags(&cli_manual_command, true);
    fputs(".SH EXIT STATUS\n" CLI_EXIT_STATUSES ".\n", stdout);
    return HL_OK;
}

const cli_command cli_manual_command = {
    .name = "manual",
    .flags = "",
    .summary = "Print the manual page, for man",
    .examples = "hoodlet manual | man -l -",
    .run = run,
};
