#include "base/foreign_keys.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

const char *const hl_real_keys[] = {
#include "base/options/real_keys.def"
    NULL,
};

const hl_key_rule *hl_key_rules(hl_key_verdict verdict)
{
    static const hl_key_rule *const rules[] = {
        [HL_KEY_REFUSED] = hl_refused_keys, [HL_KEY_IGNORED] = hl_ignored_keys, [HL_KEY_UNNEEDED] = hl_unneeded_keys};
    return rules[verdict];
}

const char *hl_key_verdict_name(hl_key_verdict verdict)
{
    static const char *const names[] = {
        [HL_KEY_REFUSED] = "refused", [HL_KEY_IGNORED] = "ignored", [HL_KEY_UNNEEDED] = "unneeded"};
    return names[verdict];
}

static int compare_with_pattern(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD);
}

static bool any_matches(const char *patterns, const char *text, int (*compare)(const char *, const char *))
{
    hl_names list = {0};
    hl_names_split(patterns, ' ', &list);
    bool matches = false;
    for (size_t i = 0; i < list.count && !matches; i++)
        matches = compare(list.items[i], text) == 0;
    hl_names_free(&list);
    return matches;
}

static const hl_key_rule *find_rule(const char *key, int (*compare)(const char *, const char *),
                                    hl_key_verdict *verdict)
{
    for (*verdict = HL_KEY_REFUSED; *verdict <= HL_KEY_UNNEEDED; ++*verdict)
        for (const hl_key_rule *rule = hl_key_rules(*verdict); rule->keys; rule++)
            if (any_matches(rule->keys, key, compare))
                return rule;
    return NULL;
}

bool hl_key_is_real(const char *key)
{
    for (const char *const *real = hl_real_keys; *real; real++)
        if (strcasecmp(*real, key) == 0)
            return true;
    hl_key_verdict verdict;
    return find_rule(key, strcasecmp, &verdict) != NULL;
}

const hl_key_rule *hl_key_rule_find(const char *key, hl_key_verdict *verdict)
{
    static const hl_key_rule other_real_keys = {.reason = "Hoodlet has no such setting"};
    const hl_key_rule *rule = find_rule(key, compare_with_pattern, verdict);
    if (rule || !hl_key_is_real(key))
        return rule;
    *verdict = HL_KEY_IGNORED;
    return &other_real_keys;
}

bool hl_key_rule_allows(const hl_key_rule *rule, const char *value)
{
    char *trimmed = hl_text_of_view(hl_view_trim(hl_view_of(value)));
    bool is_harmless = !*trimmed || (rule->harmless && compare_with_pattern(rule->harmless, trimmed) == 0);
    free(trimmed);
    return is_harmless;
}
