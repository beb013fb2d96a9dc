/* Prints docs/options.md from the option table. `make docs` runs it. */

#include <ctype.h>
#include <stdio.h>

#include "base/foreign_keys.h"
#include "base/option_table.h"

static const char introduction[] =
    "# Options\n"
    "\n"
    "<!-- Made by `make docs` from src/base/options/. Change those files, not this one. -->\n"
    "\n"
    "An option can be set in three ways. Flags beat `-o`, which beats `--config`.\n"
    "\n"
    "```sh\n"
    "hoodlet read trips --as-of 2026-01-31           # a flag; --as-of=2026-01-31 works too\n"
    "hoodlet read trips -o as.of.instant=2026-01-31  # its name, or any of its Hudi and Spark keys\n"
    "hoodlet ingest trips --config job.properties    # a Java properties file of such keys\n"
    "```\n"
    "\n"
    "Case does not matter in keys, and `spark.hoodie.x` means `hoodie.x`. A size takes a unit such as `MiB` or `g`, "
    "each\n"
    "a power of 1024. A duration needs a unit: `ms`, `s`, `m`, `h` or `d`. `hoodlet COMMAND --help` lists one "
    "command's\n"
    "flags, and `hoodlet options TEXT` looks keys up.\n"
    "\n"
    "A key that is not honoured is [refused](#refused-keys), [ignored](#ignored-keys) or [unneeded](#unneeded-keys).\n"
    "An unknown key is a warning, unless it is a likely slip for a real one, which is an error that names it. The "
    "value\n"
    "of such a key is never printed.\n";

static const char *const verdict_texts[] = {
    [HL_KEY_REFUSED] = "## Refused keys\n\n"
                       "These would change the result, so they stop the run with exit status 2, unless the value is "
                       "empty or an accepted one.\n`*` stands for any text. The options above are exceptions to these "
                       "patterns.\n\n"
                       "| Keys | Accepted values | Why |\n|---|---|---|",
    [HL_KEY_IGNORED] = "## Ignored keys\n\n"
                       "The rows are the same without these, but something that they ask for is not done, so they get "
                       "a warning. So does any\nother key of Hudi's that this page does not cover.\n\n"
                       "| Keys | Why |\n|---|---|",
    [HL_KEY_UNNEEDED] = "## Unneeded keys\n\n"
                        "There is nothing here for these to set. They are noted once.\n\n"
                        "| Keys | Why |\n|---|---|",
};

/* A bar would end the cell, even inside backticks. */
static void print_in_cell(const char *text)
{
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text);
}

static void print_words(const char *words, bool skip_honoured)
{
    hl_names list = {0};
    hl_names_split(words, ' ', &list);
    for (size_t i = 0; i < list.count; i++)
        if (!skip_honoured || !hl_option_find(list.items[i]))
            printf(" `%s`", list.items[i]);
    printf(" |");
    hl_names_free(&list);
}

static void print_option(const hl_option_info *option)
{
    bool is_flag = !strchr(option->name, '.');
    printf("| `%s%s%s", is_flag ? (option->name[1] ? "--" : "-") : "", option->name,
           hl_text_ends_with(option->name, ".") ? "*" : "");
    if (option->value_name || !is_flag) {
        putchar(is_flag ? ' ' : '=');
        print_in_cell(option->value_name ? option->value_name : "true|false");
    }
    printf("` | ");
    print_in_cell(option->help);
    printf(" | %s |", option->default_value && (option->value_name || !is_flag) ? option->default_value : "");
    print_words(option->aliases, false);
    putchar('\n');
}

static bool is_all_honoured(const hl_key_rule *rule)
{
    hl_names keys = {0};
    hl_names_split(rule->keys, ' ', &keys);
    bool is_all = true;
    for (size_t i = 0; i < keys.count; i++)
        is_all = is_all && hl_option_find(keys.items[i]);
    hl_names_free(&keys);
    return is_all;
}

int main(void)
{
    fputs(introduction, stdout);
    const char *group = "";
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        if (strcmp(group, option->group) != 0)
            printf("\n## %c%s options\n\n| Option | Meaning | Default | Hudi and Spark keys |\n|---|---|---|---|\n",
                   toupper((unsigned char)option->group[0]), option->group + 1);
        group = option->group;
        print_option(option);
    }
    for (hl_key_verdict verdict = HL_KEY_REFUSED; verdict <= HL_KEY_UNNEEDED; verdict++) {
        printf("\n%s\n", verdict_texts[verdict]);
        for (const hl_key_rule *rule = hl_key_rules(verdict); rule->keys; rule++) {
            if (is_all_honoured(rule))
                continue;
            putchar('|');
            print_words(rule->keys, true);
            if (verdict == HL_KEY_REFUSED)
                print_words(rule->harmless, false);
            printf(" %s |\n", rule->reason);
        }
    }
    return 0;
}
