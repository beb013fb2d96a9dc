#include "base/option_value.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "base/text.h"

typedef struct unit {
    const char *names;
    int64_t factor;
} unit;

/* As in Spark and the JVM, every spelling is a power of two. */
static const unit byte_units[] = {
    {"b", 1}, {"k kb kib", 1 << 10}, {"m mb mib", 1 << 20}, {"g gb gib", 1 << 30}, {"t tb tib", INT64_C(1) << 40}, {0},
};

static const unit time_units[] = {
    {"ms millisecond milliseconds", 1}, {"s sec second seconds", 1000}, {"m min minute minutes", 60000},
    {"h hour hours", 3600000},          {"d day days", 86400000},       {0},
};

static int64_t factor_of(const unit *units, const char *name)
{
    int64_t factor = 0;
    for (; units->names && !factor; units++) {
        hl_names names = {0};
        hl_names_split(units->names, ' ', &names);
        for (size_t i = 0; i < names.count; i++)
            if (strcasecmp(names.items[i], name) == 0)
                factor = units->factor;
        hl_names_free(&names);
    }
    return factor;
}

bool hl_option_value_number(hl_option_kind kind, const char *text, int64_t *out)
{
    if (kind == HL_OPTION_INTEGER)
        return hl_parse_int64(hl_view_of(text), out);

    size_t digits = strspn(text, "0123456789.");
    char *end;
    long double amount = strtold(text, &end); /* It holds any 64-bit integer exactly. */
    if (digits == 0 || end != text + digits)
        return false;
    const char *name = end + strspn(end, " ");
    /* A bare duration could be seconds or milliseconds, so only zero may go without a unit. */
    int64_t factor = !*name ? kind == HL_OPTION_BYTES || amount == 0
                            : factor_of(kind == HL_OPTION_BYTES ? byte_units : time_units, name);
    long double total = roundl(amount * (long double)factor);
    if (!factor || total >= 0x1p63L)
        return false;
    *out = (int64_t)total;
    return true;
}

static hl_status check_number(const hl_option_spec *spec, const char *key, const char *value, hl_error *err)
{
    static const char *const wanted[] = {
        [HL_OPTION_INTEGER] = "a whole number",
        [HL_OPTION_BYTES] = "a size such as 512MiB",
        [HL_OPTION_DURATION] = "a duration such as 200ms, 10s or 7d",
    };
    int64_t number;
    if (!hl_option_value_number(spec->kind, value, &number))
        return hl_fail(err, HL_BAD_OPTION, "%s must be %s, not '%s'", key, wanted[spec->kind], value);
    bool is_low = number < spec->min;
    if (!is_low && (!spec->max || number <= spec->max))
        return HL_OK;
    int64_t bound = is_low ? spec->min : spec->max;
    const char *suffix = spec->kind == HL_OPTION_INTEGER ? "" : spec->kind == HL_OPTION_BYTES ? " bytes" : "ms";
    if (spec->kind == HL_OPTION_BYTES && bound % (int64_t)HL_MIB == 0) {
        bound /= (int64_t)HL_MIB;
        suffix = "MiB";
    }
    return hl_fail(err, HL_BAD_OPTION, "%s must be at %s %" PRId64 "%s, not %s", key, is_low ? "least" : "most", bound,
                   suffix, value);
}

static bool is_same_word(const char *word, const char *typed, size_t length)
{
    if (strlen(typed) != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (tolower((unsigned char)word[i]) != tolower((unsigned char)typed[i]) &&
            !(strchr("-_", word[i]) && strchr("-_", typed[i])))
            return false;
    return true;
}

static bool append_choice(const char *choices, const char *synonyms, const char *value, hl_buf *out)
{
    hl_names words = {0};
    hl_names_split(choices, '|', &words);
    hl_names_split(synonyms, ' ', &words);
    bool found = false;
    for (size_t i = 0; i < words.count && !found; i++) {
        const char *word = words.items[i];
        const char *end = strchrnul(word, '=');
        found = is_same_word(word, value, (size_t)(end - word));
        if (found)
            hl_buf_append_text(out, *end ? end + 1 : word);
    }
    hl_names_free(&words);
    return found;
}

static hl_status check_trimmed(const hl_option_spec *spec, const char *key, const char *value, hl_buf *out,
                               hl_error *err)
{
    if (spec->kind == HL_OPTION_BOOLEAN || spec->kind == HL_OPTION_CHOICE) {
        const char *choices = spec->kind == HL_OPTION_BOOLEAN ? "true|false" : spec->info.value_name;
        if (!append_choice(choices, spec->synonyms, value, out))
            return hl_fail(err, HL_BAD_OPTION, "%s must be one of %s, not '%s'", key, choices, value);
        return HL_OK;
    }
    hl_buf_append_text(out, value);
    if (spec->kind != HL_OPTION_FRACTION)
        return check_number(spec, key, value, err);
    char *end;
    double fraction = strtod(value, &end);
    if (end == value || *end || !(fraction >= 0 && fraction <= 1))
        return hl_fail(err, HL_BAD_OPTION, "%s must be a number from 0 to 1, not '%s'", key, value);
    return HL_OK;
}

hl_status hl_option_value_check(const hl_option_spec *spec, const char *key, const char *value, hl_buf *out,
                                hl_error *err)
{
    if (spec->kind == HL_OPTION_TEXT || spec->kind == HL_OPTION_PREFIX) {
        hl_buf_append_text(out, value);
        return HL_OK;
    }
    char *trimmed = hl_text_of_view(hl_view_trim(hl_view_of(value)));
    hl_status status = check_trimmed(spec, key, trimmed, out, err);
    free(trimmed);
    return status;
}
