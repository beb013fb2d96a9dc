#include "base/options.h"

#include "base/local_file.h"
#include "base/log.h"
#include "base/option_value.h"

hl_options *hl_options_new(void)
{
    return hl_new(hl_options);
}

void hl_options_free(hl_options *options)
{
    if (!options)
        return;
    hl_properties_free(&options->values);
    hl_properties_free(&options->spellings);
    free(options);
}

hl_options *hl_options_copy(const hl_options *options)
{
    hl_options *copy = hl_options_new();
    for (size_t i = 0; i < options->values.count; i++) {
        const hl_property *entry = &options->values.items[i];
        hl_properties_set(&copy->values, entry->key, entry->value);
        hl_properties_set(&copy->spellings, entry->key, hl_properties_get(&options->spellings, entry->key));
    }
    return copy;
}

/* Real jobs carry keys that Spark ignores too, so only a likely slip is an error. The value may be a secret. */
static hl_status report_unknown(const char *key, hl_error *err)
{
    char *near = hl_option_find_near(key);
    hl_status status = HL_OK;
    if (near)
        status = hl_fail(err, HL_BAD_OPTION, "unknown option %s; did you mean %s?", key, near);
    else
        hl_log(HL_LOG_WARNING, "unknown option %s is ignored", key);
    free(near);
    return status;
}

hl_status hl_options_set(hl_options *options, const char *key, const char *value, hl_error *err)
{
    const hl_option_spec *spec = hl_option_find(key);
    if (!spec)
        return report_unknown(key, err);
    hl_buf kept = {0};
    hl_status status = hl_option_value_check(spec, key, value, &kept, err);
    if (status == HL_OK) {
        const char *name = spec->kind == HL_OPTION_PREFIX ? key : spec->info.name;
        hl_properties_set(&options->values, name, hl_buf_text(&kept));
        hl_properties_set(&options->spellings, name, key);
    }
    hl_buf_free(&kept);
    return status;
}

hl_status hl_options_load(hl_options *options, const char *path, hl_error *err)
{
    hl_buf text = {0};
    hl_properties entries = {0};
    hl_status status = hl_local_file_read(path, HL_MIB, &text, err);
    if (status == HL_OK) {
        status = hl_properties_parse(hl_buf_view(&text), &entries, err);
        for (size_t i = 0; status == HL_OK && i < entries.count; i++)
            status = hl_options_set(options, entries.items[i].key, entries.items[i].value, err);
        if (status != HL_OK)
            hl_error_add_context(err, "%s", path);
    }
    hl_properties_free(&entries);
    hl_buf_free(&text);
    return status == HL_OK ? HL_OK : (err->status = HL_BAD_OPTION);
}

const char *hl_options_get(const hl_options *options, const char *name)
{
    return hl_properties_get(&options->values, name);
}

static const hl_option_spec *spec_named(const char *name)
{
    const hl_option_spec *spec = hl_option_find(name);
    HL_ASSERT(spec && strcmp(spec->info.name, name) == 0);
    return spec;
}

const char *hl_options_text(const hl_options *options, const char *name)
{
    const char *fallback = spec_named(name)->info.default_value;
    const char *given = hl_options_get(options, name);
    return given ? given : fallback;
}

bool hl_options_is(const hl_options *options, const char *name, const char *choice)
{
    const char *value = hl_options_text(options, name);
    return value && strcmp(value, choice) == 0;
}

bool hl_options_boolean(const hl_options *options, const char *name)
{
    return hl_options_is(options, name, "true");
}

int64_t hl_options_number(const hl_options *options, const char *name)
{
    const char *value = hl_options_text(options, name);
    int64_t number = 0;
    HL_ASSERT(!value || hl_option_value_number(spec_named(name)->kind, value, &number));
    return number;
}

double hl_options_fraction(const hl_options *options, const char *name)
{
    const char *value = hl_options_text(options, name);
    return value ? strtod(value, NULL) : 0;
}
