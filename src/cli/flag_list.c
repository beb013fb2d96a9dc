#include "flag_list.h"

#include <string.h>

#include "flags.h"

static const hl_option_info before_the_table = {"t", "statement", "NAME=TABLE",
                                                .help = "Let statements use TABLE under NAME; may be repeated"};

/* The general options come last in the table, and these go with them. */
static const hl_option_info after_the_table[] = {
    {"o", "general", "KEY=VALUE", .help = "Set an option by its Hudi or Spark key; see hoodlet options"},
    {"config", "general", "FILE", .help = "Read keys from a properties file; -o beats it, and flags beat -o"},
    {"quiet", "general", .help = "Report only warnings and errors"},
    {"verbose", "general", .help = "Report each step"},
};

static bool give(hl_option_info option, cli_flag_entry *out)
{
    if (!option.value_name)
        option.default_value = NULL;
    *out = (cli_flag_entry){cli_flag_dashes(&option), option};
    return true;
}

bool cli_flag_next(const cli_command *command, size_t *position, cli_flag_entry *out)
{
    if (*position == 0) {
        *position = 1;
        if (cli_command_lists(command, "-t"))
            return give(before_the_table, out);
    }
    const hl_option_info *option;
    while ((option = hl_option_at(*position - 1))) {
        ++*position;
        if (!cli_command_takes(command, option))
            continue;
        if (strcmp(option->name, CLI_KAFKA_PREFIX) == 0)
            return give((hl_option_info){"X", option->group, "KEY=VALUE", .help = option->help}, out);
        if (cli_option_is_flag(option))
            return give(*option, out);
    }
    size_t rows = 0;
    while (hl_option_at(rows))
        rows++;
    size_t index = (*position)++ - 1 - rows;
    return index < sizeof after_the_table / sizeof *after_the_table && give(after_the_table[index], out);
}
