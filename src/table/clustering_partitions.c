#include "table/clustering_partitions.h"

#include <regex.h>

#define STRATEGY "hoodie.clustering.plan.strategy."
#define PATTERN STRATEGY "partition.regex.pattern"
#define MODE "hoodie.clustering.plan.partition.filter.mode"

/* Java's patterns are nearly POSIX's extended ones, which lack the \d that every date needs. */
static hl_status compile(const char *pattern, regex_t *out, hl_error *err)
{
    hl_buf whole = {0};
    bool is_in_class = false;
    hl_buf_append_text(&whole, "^(");
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '\\' && at[1] == 'd')
            hl_buf_append_text(&whole, is_in_class ? "0-9" : "[0-9]");
        else
            hl_buf_append(&whole, at, at[0] == '\\' && at[1] ? 2 : 1);
        is_in_class = *at == '[' || (is_in_class && *at != ']');
        at += at[0] == '\\' && at[1];
    }
    hl_buf_append_text(&whole, ")$");
    int code = regcomp(out, hl_buf_text(&whole), REG_EXTENDED | REG_NOSUB);
    hl_buf_free(&whole);
    if (code == 0)
        return HL_OK;
    char reason[200];
    regerror(code, out, reason, sizeof reason);
    return hl_fail(err, HL_BAD_OPTION, PATTERN " is '%s', which is no POSIX extended regular expression: %s", pattern,
                   reason);
}

hl_status hl_clustering_partitions_check(const hl_options *options, hl_error *err)
{
    return hl_clustering_partitions_filter(options, &(hl_names){0}, err);
}

bool hl_clustering_partitions_are_ranked(const hl_options *options)
{
    return hl_options_is(options, MODE, "recent_days");
}

static bool passes_mode(const hl_options *options, const char *path, int64_t later_count)
{
    if (hl_clustering_partitions_are_ranked(options)) {
        int64_t rank = later_count - hl_options_number(options, STRATEGY "daybased.skipfromlatest.partitions");
        int64_t wanted = hl_options_number(options, STRATEGY "daybased.lookback.partitions");
        return rank >= 0 && (wanted == 0 || rank < wanted);
    }
    const char *begin = hl_options_get(options, STRATEGY "cluster.begin.partition");
    const char *end = hl_options_get(options, STRATEGY "cluster.end.partition");
    return !hl_options_is(options, MODE, "selected_partitions") ||
           ((!begin || strcmp(path, begin) >= 0) && (!end || strcmp(path, end) <= 0));
}

hl_status hl_clustering_partitions_filter(const hl_options *options, hl_names *paths, hl_error *err)
{
    const char *pattern = hl_options_get(options, PATTERN);
    bool has_pattern = pattern && *pattern;
    regex_t regex;
    hl_status status = has_pattern ? compile(pattern, &regex, err) : HL_OK;
    if (status != HL_OK)
        return status;
    hl_names selected = {0};
    hl_names_split(hl_options_get(options, "cluster-partitions"), ',', &selected);
    hl_names_sort(paths);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        char *path = paths->items[i];
        if ((selected.count == 0 || hl_names_contain(&selected, path)) &&
            (!has_pattern || regexec(&regex, path, 0, NULL, 0) == 0) &&
            passes_mode(options, path, (int64_t)(paths->count - 1 - i)))
            paths->items[kept++] = path;
        else
            free(path);
    }
    paths->count = kept;
    hl_names_free(&selected);
    if (has_pattern)
        regfree(&regex);
    return HL_OK;
}
