#include "flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "console.h"
#include "hoodlet/unstable/text.h"

/* In the order in which they are applied, so that a later kind beats an earlier one. */
typedef enum flag_kind {
    FLAG_QUIET,
    FLAG_VERBOSE,
    FLAG_CONFIG,
    FLAG_KEY,
    FLAG_KAFKA_KEY,
    FLAG_OPTION,
    FLAG_TABLE,
    FLAG_KINDS,
} flag_kind;

/* The flags that are not rows of the option table. */
static const char *const own_flags[FLAG_KINDS] = {
    [FLAG_QUIET] = "--quiet", [FLAG_VERBOSE] = "--verbose", [FLAG_CONFIG] = "--config",
    [FLAG_KEY] = "-o",        [FLAG_KAFKA_KEY] = "-X",      [FLAG_TABLE] = "-t",
};

typedef struct flag {
    flag_kind kind;
    const hl_option_info *option; /* Of FLAG_OPTION. */
    const char *value;
} flag;

bool cli_option_is_flag(const hl_option_info *option)
{
    return !strchr(option->name, '.');
}

const char *cli_flag_dashes(const hl_option_info *option)
{
    return option->name[1] ? "--" : "-";
}

/* `-`, a negative number and a statement that begins with a comment are not flags. */
static bool looks_like_flag(const char *word)
{
    return word[0] == '-' && isalpha((unsigned char)word[word[1] == '-' ? 2 : 1]) && word[strcspn(word, "=\n")] != '\n';
}

bool cli_flags_ask_for_help(cli_words arguments)
{
    for (size_t i = 0; i < arguments.count && strcmp(arguments.items[i], "--") != 0; i++)
        if (strcmp(arguments.items[i], "--help") == 0 || strcmp(arguments.items[i], "-h") == 0)
            return true;
    return false;
}

static const hl_option_info *option_named(const char *name)
{
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++)
        if (strcmp(option->name, name) == 0)
            break;
    return option;
}

static bool takes_own_flag(const cli_command *command, flag_kind kind)
{
    if (kind != FLAG_KAFKA_KEY)
        return kind != FLAG_TABLE || cli_command_lists(command, "-t");
    const hl_option_info *prefix = option_named(CLI_KAFKA_PREFIX);
    return prefix && cli_command_takes(command, prefix);
}

static hl_status fail_unknown(const cli_command *command, const char *spelling, hl_error *err)
{
    const char *name = spelling + strspn(spelling, "-");
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++)
        if (cli_option_is_flag(option) && cli_command_takes(command, option) && name[1] &&
            (hl_option_is_near(name, option->name) || strncmp(name, option->name, strlen(name)) == 0))
            return cli_fail(err, HL_BAD_OPTION, "unknown flag %s; did you mean %s%s?", spelling,
                            cli_flag_dashes(option), option->name);
    for (flag_kind kind = FLAG_QUIET; kind <= FLAG_CONFIG; kind++)
        if (hl_option_is_near(name, own_flags[kind] + 2))
            return cli_fail(err, HL_BAD_OPTION, "unknown flag %s; did you mean %s?", spelling, own_flags[kind]);
    if (strchr(name, '.'))
        return cli_fail(err, HL_BAD_OPTION, "unknown flag %s; give keys as -o %s=VALUE", spelling, name);
    return cli_fail(err, HL_BAD_OPTION, "%s has no flag %s; see hoodlet %s --help", command->name, spelling,
                    command->name);
}

static hl_status identify(const cli_command *command, const char *spelling, flag *out, hl_error *err)
{
    for (out->kind = 0; out->kind < FLAG_KINDS; out->kind++)
        if (own_flags[out->kind] && strcmp(own_flags[out->kind], spelling) == 0 && takes_own_flag(command, out->kind))
            return HL_OK;
    size_t dashes = strspn(spelling, "-");
    out->kind = FLAG_OPTION;
    out->option = option_named(spelling + dashes);
    if (out->option && cli_option_is_flag(out->option) && cli_command_takes(command, out->option) &&
        dashes == strlen(cli_flag_dashes(out->option)))
        return HL_OK;
    return fail_unknown(command, spelling, err);
}

/* Reads the flag at *position, and leaves that on its last word. */
static hl_status read_flag(const cli_command *command, cli_words arguments, size_t *position, flag *out, hl_error *err)
{
    const char *word = arguments.items[*position];
    /* As in `-n100` and `-okey=value`, but not `-limit=3`, which has lost a dash. */
    char *name = cli_must(strndup(word + 1, strcspn(word + 1, "=")));
    bool is_short = word[1] != '-' && (!isalpha((unsigned char)word[2]) || (strchr(word, '=') && !option_named(name)));
    free(name);
    size_t length = is_short ? 2 : strcspn(word, "=");
    char *spelling = cli_must(strndup(word, length));
    hl_status status = identify(command, spelling, out, err);
    if (status != HL_OK)
        goto done;

    const char *next = *position + 1 < arguments.count ? arguments.items[*position + 1] : NULL;
    bool is_switch = out->option ? !out->option->value_name : out->kind < FLAG_CONFIG;
    if (word[length] && is_switch && !out->option) {
        status = cli_fail(err, HL_BAD_OPTION, "%s takes no value", spelling);
    } else if (word[length]) {
        out->value = word + length + (word[length] == '=');
    } else if (is_switch) {
        out->value = "true";
    } else if (next && !(looks_like_flag(next) && next[1] == '-')) {
        out->value = next;
        ++*position;
    } else {
        status = cli_fail(err, HL_BAD_OPTION, "%s needs a value; see hoodlet %s --help", spelling, command->name);
    }
done:
    free(spelling);
    return status;
}

static hl_status apply_pair(const flag *given, hl_options *options, hl_error *err)
{
    const char *equals = strchr(given->value, '=');
    /* The word is not repeated, because it may be a password that lost its key. */
    if (!equals || equals == given->value)
        return cli_fail(err, HL_BAD_OPTION, "%s takes KEY=VALUE", own_flags[given->kind]);
    const char *prefix = given->kind == FLAG_KAFKA_KEY ? CLI_KAFKA_PREFIX : "";
    char *key = cli_must(malloc(strlen(prefix) + strlen(given->value)));
    *stpncpy(stpcpy(key, prefix), given->value, (size_t)(equals - given->value)) = '\0';
    hl_status status = hl_options_set(options, key, equals + 1, err);
    free(key);
    return status;
}

static hl_status apply_option(const flag *given, hl_options *options, hl_error *err)
{
    const char *name = given->option->name;
    hl_status status = hl_options_set(options, name, given->value, err);
    if (status != HL_OK && strncmp(err->message, name, strlen(name)) == 0)
        cli_error_set(err, status, "%s%s", cli_flag_dashes(given->option), err->message);
    return status;
}

static hl_status apply(const flag *given, cli_call *call, hl_error *err)
{
    switch (given->kind) {
    case FLAG_QUIET:
    case FLAG_VERBOSE:
        cli_console_show_from(given->kind == FLAG_QUIET ? HL_LOG_WARNING : HL_LOG_DEBUG);
        return HL_OK;
    case FLAG_CONFIG:
        call->configs.items[call->configs.count++] = given->value;
        return HL_OK;
    case FLAG_TABLE:
        call->tables.items[call->tables.count++] = given->value;
        return HL_OK;
    case FLAG_OPTION:
        return apply_option(given, call->options, err);
    default:
        return apply_pair(given, call->options, err);
    }
}

/* After the rest and the last first, to fill gaps only, so that a job's value that would fail can be overridden. */
hl_status cli_load_configs(const cli_call *call, hl_options *options, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = call->configs.count; status == HL_OK && i-- > 0;)
        status = hl_options_load_defaults(options, call->configs.items[i], err);
    return status;
}

/* Before the other flags are applied, since they may log or fail. */
static void choose_log_format(const flag *flags, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (flags[i].option && flags[i].value && strcmp(flags[i].option->name, "log-format") == 0)
            cli_console_set_format(flags[i].value);
}

/* Whoever writes `--topic a --topic b` may think that both are read. */
static void warn_if_repeated(const flag *flags, size_t last)
{
    const hl_option_info *option = flags[last].option;
    for (size_t i = 0; option && i < last; i++) {
        if (flags[i].option == option && strcmp(flags[i].value, flags[last].value) != 0) {
            cli_warn("%s%s is given more than once; only the last counts", cli_flag_dashes(option), option->name);
            return;
        }
    }
}

static bool lacks_table(const cli_command *command, cli_words operands)
{
    if (!command->operands || strncmp(command->operands, "TABLE", strlen("TABLE")) != 0)
        return false;
    if (operands.count < command->min_operands || operands.count == 0)
        return true;
    /* Among any number of files, the count does not tell; but a table is never a file. */
    struct stat first;
    return command->max_operands == CLI_NO_LIMIT &&
           (strcmp(operands.items[0], "-") == 0 || (stat(operands.items[0], &first) == 0 && S_ISREG(first.st_mode)));
}

static hl_status settle_operands(const cli_command *command, cli_call *call, hl_error *err)
{
    cli_words *operands = &call->operands;
    const char *path = hl_options_get(call->options, "hoodie.base.path");
    if (path && lacks_table(command, *operands)) {
        memmove(operands->items + 1, operands->items, operands->count++ * sizeof *operands->items);
        operands->items[0] = path;
    }
    bool needs_no_rows = operands->count == 1 && hl_options_get(call->options, "partitions");
    if (operands->count < command->min_operands && !needs_no_rows)
        return cli_fail(err, HL_BAD_OPTION, "%s needs %s; see hoodlet %s --help", command->name, command->operands,
                        command->name);
    if (operands->count > command->max_operands)
        return cli_fail(err, HL_BAD_OPTION, "unexpected argument '%s'; see hoodlet %s --help",
                        operands->items[command->max_operands], command->name);
    return HL_OK;
}

hl_status cli_flags_parse(const cli_command *command, cli_words arguments, cli_call *out, hl_error *err)
{
    size_t room = arguments.count + 1;
    *out = (cli_call){
        .options = hl_options_new(),
        .operands.items = cli_must(calloc(room, sizeof(char *))),
        .tables.items = cli_must(calloc(room, sizeof(char *))),
        .configs.items = cli_must(calloc(room, sizeof(char *))),
    };
    flag *flags = cli_must(calloc(room, sizeof *flags));
    size_t flag_count = 0;

    hl_status status = HL_OK;
    bool flags_ended = false;
    for (size_t i = 0; status == HL_OK && i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (!flags_ended && strcmp(word, "--") == 0)
            flags_ended = true;
        else if (flags_ended || !looks_like_flag(word))
            out->operands.items[out->operands.count++] = word;
        else
            status = read_flag(command, arguments, &i, &flags[flag_count++], err);
    }
    choose_log_format(flags, flag_count);
    for (size_t i = 0; status == HL_OK && i < flag_count; i++)
        warn_if_repeated(flags, i);
    for (flag_kind kind = 0; kind < FLAG_KINDS; kind++)
        for (size_t i = 0; status == HL_OK && i < flag_count; i++)
            if (flags[i].kind == kind)
                status = apply(&flags[i], out, err);
    out->given = hl_options_copy(out->options);
    if (status == HL_OK)
        status = cli_load_configs(out, out->options, err);
    cli_console_set_format(hl_options_get(out->options, "log-format"));
    free(flags);
    return status == HL_OK ? settle_operands(command, out, err) : status;
}

void cli_call_free(cli_call *call)
{
    hl_options_free(call->options);
    free(call->operands.items);
    free(call->tables.items);
    free(call->configs.items);
    hl_options_free(call->given);
    *call = (cli_call){0};
}
