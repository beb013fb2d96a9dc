#include "base/option_table.h"

#include <ctype.h>
#include <strings.h>

#include "base/foreign_keys.h"
#include "base/intern.h"
#include "base/text.h"
#include "hoodlet/unstable/text.h"

enum {
    MAX_EDITS = 2
};

static const hl_option_spec *const sections[] = {
    hl_kafka_options,   hl_input_options,    hl_table_options,   hl_clustering_options,
    hl_service_options, hl_catalog_options,  hl_query_options,   hl_read_options,
    hl_output_options,  hl_generate_options, hl_storage_options, hl_general_options,
};

static const hl_option_spec *spec_at(size_t index)
{
    for (size_t i = 0; i < HL_COUNT(sections); i++)
        for (const hl_option_spec *spec = sections[i]; spec->info.name; spec++)
            if (index-- == 0)
                return spec;
    return NULL;
}

const hl_option_info *hl_option_at(size_t index)
{
    const hl_option_spec *spec = spec_at(index);
    return spec ? &spec->info : NULL;
}

/* Spark ignores the case of option keys, so real jobs spell them both ways. */
static bool has_alias(const hl_option_spec *spec, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = spec->info.aliases; at && *at;) {
        const char *end = strchrnul(at, ' ');
        if ((size_t)(end - at) == length && strncasecmp(at, key, length) == 0)
            return true;
        at = *end ? end + 1 : end;
    }
    return false;
}

const hl_option_spec *hl_option_find(const char *key)
{
    const hl_option_spec *by_prefix = NULL;
    for (size_t i = 0; i < HL_COUNT(sections); i++) {
        for (const hl_option_spec *spec = sections[i]; spec->info.name; spec++) {
            if (spec->kind == HL_OPTION_PREFIX) {
                if (hl_text_starts_with(key, spec->info.name))
                    by_prefix = spec;
            } else if (strcasecmp(spec->info.name, key) == 0 || has_alias(spec, key)) {
                return spec;
            }
        }
    }
    return by_prefix;
}

/* Whether at most `edits` insertions, removals, replacements or swaps of neighbours turn one into the other. */
static bool is_within(const char *a, const char *b, int edits)
{
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)edits;
    if (edits-- == 0)
        return false;
    return is_within(a + 1, b, edits) || is_within(a, b + 1, edits) || is_within(a + 1, b + 1, edits) ||
           (a[0] == b[1] && a[1] == b[0] && is_within(a + 2, b + 2, edits));
}

static int edits_allowed(const char *real)
{
    return strlen(real) < 8 ? 1 : MAX_EDITS;
}

bool hl_option_is_near(const char *typed, const char *real)
{
    return is_within(typed, real, edits_allowed(real));
}

static void add_new(hl_names *keys, hl_intern *seen, const char *key)
{
    size_t known = seen->ends.count;
    if (!strchr(key, '*') && hl_intern_add(seen, hl_view_of(key)) == known)
        hl_names_add(keys, key);
}

void hl_option_list_keys(hl_names *out)
{
    hl_names listed = {0};
    hl_intern seen = {0};
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        hl_names_add(&listed, option->name);
        hl_names_split(option->aliases, ' ', &listed);
    }
    for (hl_key_verdict verdict = HL_KEY_REFUSED; verdict <= HL_KEY_UNNEEDED; verdict++)
        for (const hl_key_rule *rule = hl_key_rules(verdict); rule->keys; rule++)
            hl_names_split(rule->keys, ' ', &listed);
    for (size_t i = 0; i < listed.count; i++)
        add_new(out, &seen, listed.items[i]);
    for (const char *const *real = hl_real_keys; *real; real++)
        add_new(out, &seen, *real);
    hl_intern_free(&seen);
    hl_names_free(&listed);
}

char *hl_option_find_near(const char *key)
{
    hl_names candidates = {0};
    hl_option_list_keys(&candidates);
    /* The nearest, because real keys lie close together: hoodie.keep.min.commits, hoodie.keep.max.commits. */
    char *near = NULL;
    for (int edits = 1; !near && edits <= MAX_EDITS; edits++)
        for (size_t i = 0; !near && i < candidates.count; i++)
            if (edits <= edits_allowed(candidates.items[i]) && is_within(key, candidates.items[i], edits))
                near = hl_text_copy(candidates.items[i]);
    hl_names_free(&candidates);
    return near;
}
