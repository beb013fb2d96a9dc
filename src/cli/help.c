#include "help.h"

#include <ctype.h>
#include <string.h>
#include <sys/ioctl.h>

#include "flag_list.h"

enum {
    FLAG_WIDTH = 30,
    NARROWEST = 60,
    WIDEST = 110,
};

static int page_width(FILE *out)
{
    struct winsize window;
    if (ioctl(fileno(out), TIOCGWINSZ, &window) != 0 || window.ws_col == 0 || window.ws_col > WIDEST)
        return WIDEST;
    return window.ws_col < NARROWEST ? NARROWEST : window.ws_col;
}

/* The cursor is already `indent` columns in. */
static void print_wrapped(const char *text, int indent, FILE *out)
{
    int width = page_width(out);
    int column = indent;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length >= width)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = fprintf(out, "\n%*s", indent, "") - 1;
        text += *text != '\0';
    }
    fputc('\n', out);
}

static void print_entry(const char *term, int term_width, const char *text, FILE *out)
{
    if ((int)strlen(term) + 4 > term_width)
        fprintf(out, "  %s\n%*s", term, term_width, "");
    else
        fprintf(out, "  %-*s", term_width - 2, term);
    print_wrapped(text, term_width, out);
}

static void print_flag(const cli_flag_entry *flag, FILE *out)
{
    const hl_option_info *option = &flag->option;
    char term[256];
    char text[1024];
    snprintf(term, sizeof term, "%s%s%s%s", flag->dashes, option->name, option->value_name ? " " : "",
             option->value_name ? option->value_name : "");
    if (option->default_value)
        snprintf(text, sizeof text, "%s (default: %s)", option->help, option->default_value);
    else
        snprintf(text, sizeof text, "%s", option->help);
    print_entry(term, FLAG_WIDTH, text, out);
}

static void print_options(const cli_command *command, FILE *out)
{
    const char *group = "";
    cli_flag_entry flag;
    for (size_t position = 0; cli_flag_next(command, &position, &flag); group = flag.option.group) {
        if (strcmp(group, flag.option.group) != 0)
            fprintf(out, "\n%c%s options:\n", toupper((unsigned char)flag.option.group[0]), flag.option.group + 1);
        print_flag(&flag, out);
    }
}

void cli_help_command(const cli_command *command, FILE *out)
{
    bool takes_tables = cli_command_lists(command, "-t");
    fprintf(out, "%s.\n\nUsage: hoodlet %s%s%s%s [OPTIONS]\n", command->summary, command->name,
            takes_tables ? " [-t NAME=TABLE]..." : "", command->operands ? " " : "",
            command->operands ? command->operands : "");
    if (command->details) {
        fputc('\n', out);
        print_wrapped(command->details, 0, out);
    }
    fprintf(out, "\nExample%s:\n", strchr(command->examples, '\n') ? "s" : "");
    for (const char *line = command->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
    print_options(command, out);
}

void cli_help_program(FILE *out)
{
    fputs("Hoodlet " CLI_PURPOSE ".\n"
          "\n"
          "Usage: hoodlet COMMAND [ARGUMENTS] [OPTIONS]\n"
          "\n"
          "Commands:\n",
          out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_entry((*command)->name, 14, (*command)->summary, out);
    fputs("\n"
          "Examples:\n"
          "  hoodlet demo\n"
          "  hoodlet ingest trips --brokers localhost:9092 --topic trips --key uuid --order-by ts\n"
          "  hoodlet sql -t trips=trips 'select city, avg(fare) from trips group by city'\n"
          "\n",
          out);
    print_wrapped("`hoodlet COMMAND --help` explains one command, and `hoodlet --version` prints the version.\n"
                  "Exit status: " CLI_EXIT_STATUSES ".",
                  0, out);
}
