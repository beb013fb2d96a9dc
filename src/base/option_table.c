#include "base/option_table.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

static const hl_option_spec *const sections[] = {
    hl_kafka_options, hl_input_options,  hl_table_options,    hl_service_options, hl_query_options,
    hl_read_options,  hl_output_options, hl_generate_options, hl_general_options,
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
            } else if (strcmp(spec->info.name, key) == 0 || has_alias(spec, key)) {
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

bool hl_option_is_near(const char *typed, const char *real)
{
    return is_within(typed, real, strlen(real) < 8 ? 1 : 2);
}

char *hl_option_find_near(const char *key)
{
    char *near = NULL;
    const hl_option_spec *spec;
    for (size_t i = 0; !near && (spec = spec_at(i)); i++) {
        hl_names spellings = {0};
        hl_names_add(&spellings, spec->info.name);
        hl_names_split(spec->info.aliases, ' ', &spellings);
        for (size_t j = 0; !near && j < spellings.count; j++)
            if (hl_option_is_near(key, spellings.items[j]))
                near = hl_text_copy(spellings.items[j]);
        hl_names_free(&spellings);
    }
    return near;
}
