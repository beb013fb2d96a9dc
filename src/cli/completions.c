#include <stdio.h>
#include <string.h>

#include "flag_list.h"

/* Values such as `cow|mor`, as against `SIZE` or `earliest|latest|JSON`, of which only some words can be offered. */
static bool has_choices(const char *value_name)
{
    return value_name && strchr(value_name, '|') && strchr("abcdefghijklmnopqrstuvwxyz0123456789", value_name[0]);
}

static void print_choices(const char *value_name)
{
    for (const char *word = value_name; *word;) {
        int length = (int)strcspn(word, "|");
        if (strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") == (size_t)length)
            printf("%s%.*s", word == value_name ? "" : " ", length, word);
        word += length + (word[length] != '\0');
    }
}

/* Between single quotes, with a backslash before each of `special`. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void print_bash_command(const cli_command *command)
{
    cli_flag_entry flag;
    printf("    %s)\n        case $3 in\n", command->name);
    for (size_t position = 0; cli_flag_next(command, &position, &flag);) {
        if (!has_choices(flag.option.value_name))
            continue;
        printf("        %s%s) words='", flag.dashes, flag.option.name);
        print_choices(flag.option.value_name);
        puts("' ;;");
    }
    fputs("        *) [[ $2 == -* ]] && words='--help", stdout);
    for (size_t position = 0; cli_flag_next(command, &position, &flag);)
        printf(" %s%s", flag.dashes, flag.option.name);
    fputs("' || words='", stdout);
    print_choices(has_choices(command->operands) ? command->operands : "");
    puts("' ;;\n        esac ;;");
}

static void print_bash(void)
{
    puts("_hoodlet() {\n    local words\n    case ${COMP_WORDS[1]} in");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_bash_command(*command);
    fputs("    esac\n    ((COMP_CWORD == 1)) && words='--help --version", stdout);
    for (const cli_command *const *command = cli_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
         "complete -o default -F _hoodlet hoodlet");
}

static void print_zsh_values(const char *value_name)
{
    fputs(has_choices(value_name) ? ":value:(" : ":value:_files", stdout);
    if (has_choices(value_name)) {
        print_choices(value_name);
        putchar(')');
    }
}

static void print_zsh(void)
{
    puts("#compdef hoodlet\nif ((CURRENT == 2)); then\n    local -a names=(");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("        '%s:", (*command)->name);
        print_quoted((*command)->summary, "");
        puts("'");
    }
    puts("    )\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("%s) _arguments", (*command)->name);
        cli_flag_entry flag;
        for (size_t position = 0; cli_flag_next(*command, &position, &flag);) {
            printf(" \\\n    '%s%s%s[", flag.option.name[1] ? "" : "*", flag.dashes, flag.option.name);
            print_quoted(flag.option.help, "[]:\\");
            putchar(']');
            if (flag.option.value_name)
                print_zsh_values(flag.option.value_name);
            putchar('\'');
        }
        fputs(" \\\n    '*", stdout);
        print_zsh_values((*command)->operands);
        puts("' ;;");
    }
    puts("esac");
}

static void print_fish_choices(const char *value_name)
{
    fputs(" -f -a '", stdout);
    print_choices(value_name);
    putchar('\'');
}

static void print_fish(void)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        const char *name = (*command)->name;
        printf("complete -c hoodlet -n __fish_use_subcommand -f -a %s -d '", name);
        print_quoted((*command)->summary, "\\");
        puts("'");
        if (has_choices((*command)->operands)) {
            printf("complete -c hoodlet -n '__fish_seen_subcommand_from %s'", name);
            print_fish_choices((*command)->operands);
            putchar('\n');
        }
        cli_flag_entry flag;
        for (size_t position = 0; cli_flag_next(*command, &position, &flag);) {
            const hl_option_info *option = &flag.option;
            printf("complete -c hoodlet -n '__fish_seen_subcommand_from %s' -%c %s%s", name,
                   option->name[1] ? 'l' : 's', option->name, option->value_name ? " -r" : "");
            if (has_choices(option->value_name))
                print_fish_choices(option->value_name);
            fputs(" -d '", stdout);
            print_quoted(option->help, "\\");
            puts("'");
        }
    }
}

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *shell = call->operands.items[0];
    if (strcmp(shell, "bash") == 0)
        print_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_zsh();
    else if (strcmp(shell, "fish") == 0)
        print_fish();
    else
        return cli_fail(err, HL_BAD_OPTION, "there are completions for bash, zsh and fish, not for '%s'", shell);
    return HL_OK;
}

const cli_command cli_completions_command = {
    .name = "completions",
    .operands = "bash|zsh|fish",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "",
    .summary = "Print a script with which a shell completes commands and flags",
    .examples = "hoodlet completions bash > ~/.local/share/bash-completion/completions/hoodlet\n"
                "hoodlet completions fish > ~/.config/fish/completions/hoodlet.fish",
    .run = run,
};
