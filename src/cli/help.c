#include "help.h"

#include <ctype.h>
#include <string.h>
#include <sys/ioctl.h>

#include "flags.h"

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

static void print_option(const hl_option_info *option, FILE *out)
{
    char term[256];
    char text[1024];
    snprintf(term, sizeof term, "%s%s%s%s", cli_flag_dashes(option), option->name, option->value_name ? " " : "",
             option->value_name ? option->value_name : "");
    if (option->value_name && option->default_value)
        snprintf(text, sizeof text, "%s (default: %s)", option->help, option->default_value);
    else
        snprintf(text, sizeof text, "%s", option->help);
    print_entry(strcmp(option->name, CLI_KAFKA_PREFIX) == 0 ? "-X KEY=VALUE" : term, FLAG_WIDTH, text, out);
}

static void print_options(const cli_command *command, FILE *out)
{
    const char *group = "";
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        if (!cli_command_takes(command, option) ||
            !(cli_option_is_flag(option) || strcmp(option->name, CLI_KAFKA_PREFIX) == 0))
            continue;
        if (strcmp(group, option->group) != 0)
            fprintf(out, "\n%c%s options:\n", toupper((unsigned char)option->group[0]), option->group + 1);
        group = option->group;
        print_option(option, out);
    }
    /* The general options come last in the table, and these go with them. */
    print_entry("-o KEY=VALUE", FLAG_WIDTH, "Set an option by its Hudi or Spark key; see hoodlet options", out);
    print_entry("--config FILE", FLAG_WIDTH, "Read keys from a properties file; -o beats it, and flags beat -o", out);
    print_entry("--quiet", FLAG_WIDTH, "Report only warnings and errors", out);
    print_entry("--verbose", FLAG_WIDTH, "Report each step", out);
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
    if (takes_tables) {
        fputs("\nTables:\n", out);
        print_entry("-t NAME=TABLE", FLAG_WIDTH, "Let statements use TABLE under NAME; may be repeated", out);
    }
    print_options(command, out);
}

void cli_help_program(FILE *out)
{
    fputs("Hoodlet streams Kafka into Apache Hudi tables, looks after them and answers SQL on them.\n"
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
                  "Exit status: 0 done, 1 failed, 2 wrong usage or settings, 75 a service was unreachable.",
                  0, out);
}
