#include "write/lifetimes.h"

#include "base/log.h"
#include "base/option_table.h"
#include "base/options.h"

enum {
    DEFAULT_GRACE_MS = 5 * 60000
};

static const struct {
    const char *choice;
    const char *option;
    const char *java_name;
} policies[] = {
    [HL_KEEP_COMMITS] = {"commits", "retain-commits", "KEEP_LATEST_COMMITS"},
    [HL_KEEP_VERSIONS] = {"versions", "retain-versions", "KEEP_LATEST_FILE_VERSIONS"},
    [HL_KEEP_HOURS] = {"hours", "retain-hours", "KEEP_LATEST_BY_HOURS"},
};

const char *hl_clean_policy_name(hl_clean_policy policy)
{
    return policies[policy].java_name;
}

static size_t number(const hl_options *options, const char *name)
{
    return (size_t)hl_options_number(options, name);
}

/* As in Java, a retention that is given implies its policy. */
static hl_clean_policy choose_policy(const hl_options *options)
{
    bool is_named = hl_options_get(options, "clean-policy") != NULL;
    for (size_t i = 0; i < HL_COUNT(policies); i++)
        if (is_named ? hl_options_is(options, "clean-policy", policies[i].choice)
                     : hl_options_get(options, policies[i].option) != NULL)
            return (hl_clean_policy)i;
    return HL_KEEP_COMMITS;
}

/* Under both names, since it may be the table that remembers it. The caller owns the result. */
static char *describe(const hl_options *options, const char *name)
{
    const char *key = hl_properties_get(&options->spellings, name);
    if (!key || !strchr(key, '.'))
        key = hl_option_find(name)->info.aliases;
    return hl_format("%.*s (--%s) is %zu", (int)strcspn(key, " "), key, name, number(options, name));
}

static hl_status check_above(const hl_options *options, const char *greater, const char *lesser, const char *otherwise,
                             hl_error *err)
{
    if (!hl_options_get(options, greater) || !hl_options_get(options, lesser) ||
        number(options, greater) > number(options, lesser))
        return HL_OK;
    char *first = describe(options, greater);
    char *second = describe(options, lesser);
    hl_error_set(err, HL_BAD_OPTION, "%s and %s, so %s; make the first greater than the second", first, second,
                 otherwise);
    free(first);
    free(second);
    return HL_BAD_OPTION;
}

/* A limit that is not given yields to those that are. */
static void choose_limits(const hl_options *options, hl_lifetimes *out)
{
    size_t fewest = number(options, "keep-min-commits");
    size_t most = number(options, "keep-max-commits");
    if (!hl_options_get(options, "keep-min-commits"))
        fewest = HL_MIN(fewest, most * 2 / 3);
    else if (!hl_options_get(options, "keep-max-commits"))
        most = HL_MAX(most, fewest * 3 / 2);

    size_t needed = out->policy == HL_KEEP_COMMITS ? out->retained + 1 : 2;
    if (fewest < needed && hl_options_get(options, "keep-min-commits"))
        hl_log(HL_LOG_WARNING, "archiving leaves %zu commits active, not %zu, since cleaning retains %zu", needed,
               fewest, out->retained);
    /* The trigger of compaction counts active commits. */
    out->fewest_commits = HL_MAX(HL_MAX(fewest, needed), number(options, "compact-every"));
    bool does_most_hold = hl_options_get(options, "keep-max-commits") && most >= out->fewest_commits;
    out->most_commits = does_most_hold ? most : out->fewest_commits + (most - fewest);
}

hl_status hl_lifetimes_read(const hl_options *options, hl_lifetimes *out, hl_error *err)
{
    static const char too_early[] = "commits would be archived before they can be cleaned";
    hl_clean_policy policy = choose_policy(options);
    bool is_default = policy == HL_KEEP_COMMITS && !hl_options_get(options, "retain-commits");
    *out = (hl_lifetimes){policy, number(options, policies[policy].option), is_default ? DEFAULT_GRACE_MS : 0};
    hl_status status =
        check_above(options, "keep-max-commits", "keep-min-commits", "archiving would have nothing to take", err);
    if (status == HL_OK && policy == HL_KEEP_COMMITS)
        status = check_above(options, "keep-min-commits", "retain-commits", too_early, err);
    if (status == HL_OK && policy == HL_KEEP_COMMITS)
        status = check_above(options, "keep-max-commits", "retain-commits", too_early, err);
    if (status == HL_OK)
        choose_limits(options, out);
    return status;
}
