#include "base/options.h"

#include "base/cancellation.h"
#include "base/foreign_keys.h"
#include "base/local_file.h"
#include "base/log.h"
#include "base/option_value.h"
#include "base/variables.h"

enum {
    MAX_KEYS_IN_FILE = 1000
};

hl_options *hl_options_new(void)
{
    hl_options *options = hl_new(hl_options);
    options->cancellation = hl_cancellation_new();
    return options;
}

void hl_options_free(hl_options *options)
{
    if (!options)
        return;
    hl_properties_free(&options->values);
    hl_properties_free(&options->spellings);
    hl_names_free(&options->reported);
    hl_cancellation_release(options->cancellation);
    hl_names_free(&options->from_environment);
    free(options);
}

void hl_options_cancel(const hl_options *options)
{
    hl_cancellation_request(options->cancellation);
}

void hl_options_set_batch_function(hl_options *options, hl_batch_function function, void *context)
{
    options->batch_function = function;
    options->batch_context = context;
}

hl_options *hl_options_copy(const hl_options *options)
{
    hl_options *copy = hl_new(hl_options);
    copy->cancellation = hl_cancellation_share(options->cancellation);
    hl_options_set_batch_function(copy, options->batch_function, options->batch_context);
    for (size_t i = 0; i < options->values.count; i++) {
        const hl_property *entry = &options->values.items[i];
        hl_properties_set(&copy->values, entry->key, entry->value);
        hl_properties_set(&copy->spellings, entry->key, hl_properties_get(&options->spellings, entry->key));
    }
    for (size_t i = 0; i < options->reported.count; i++)
        hl_names_add(&copy->reported, options->reported.items[i]);
    for (size_t i = 0; i < options->from_environment.count; i++)
        hl_names_add(&copy->from_environment, options->from_environment.items[i]);
    return copy;
}

/* Keys without effect for one reason, which get one line of the log between them. */
typedef struct idle_group {
    const hl_key_rule *rule; /* NULL for keys that nobody knows. */
    bool is_unneeded;
    hl_names keys;
} idle_group;

typedef HL_VEC(idle_group) idle_keys;

static void add_idle_key(idle_keys *idle, const hl_key_rule *rule, bool is_unneeded, const char *key)
{
    size_t i = 0;
    while (i < idle->count && idle->items[i].rule != rule)
        i++;
    if (i == idle->count)
        hl_vec_push(idle, (idle_group){rule, is_unneeded});
    hl_names_add(&idle->items[i].keys, key);
}

static void report_idle_keys(const idle_keys *idle)
{
    for (size_t i = 0; i < idle->count; i++) {
        const idle_group *group = &idle->items[i];
        char *keys = hl_names_join(&group->keys, ", ");
        hl_log(group->is_unneeded ? HL_LOG_INFO : HL_LOG_WARNING, "%s %s %s: %s", keys,
               group->keys.count == 1 ? "is" : "are", group->is_unneeded ? "unneeded" : "ignored",
               group->rule ? group->rule->reason : "unknown option");
        free(keys);
    }
}

static void free_idle_keys(idle_keys *idle)
{
    for (size_t i = 0; i < idle->count; i++)
        hl_names_free(&idle->items[i].keys);
    hl_vec_free(idle);
}

/* Real jobs carry keys that Spark ignores too, so only a likely slip is an error. The value may be a secret, and is
 * never repeated. */
static hl_status set_foreign(hl_options *options, const char *key, const char *value, idle_keys *idle, hl_error *err)
{
    char *near = hl_key_is_real(key) ? NULL : hl_option_find_near(key);
    if (near) {
        hl_error_set(err, HL_BAD_OPTION, "unknown option %s; did you mean %s?", key, near);
        free(near);
        return HL_BAD_OPTION;
    }
    hl_key_verdict verdict = HL_KEY_IGNORED;
    const hl_key_rule *rule = hl_key_rule_find(key, &verdict);
    if (rule && verdict == HL_KEY_REFUSED) {
        if (hl_key_rule_allows(rule, value)) {
            hl_names_add(&options->reported, key);
            return HL_OK;
        }
        return hl_fail(err, HL_BAD_OPTION, "%s is refused%s%s: %s", key, rule->harmless ? " unless it is " : "",
                       rule->harmless ? rule->harmless : "", rule->reason);
    }
    if (hl_names_contain(&options->reported, key))
        return HL_OK;
    hl_names_add(&options->reported, key);
    add_idle_key(idle, rule, rule && verdict == HL_KEY_UNNEEDED, key);
    return HL_OK;
}

/* Spark passes on only settings that begin with its name, so Hudi's and Hadoop's come under that prefix too. */
static const char *without_spark_prefix(const char *key)
{
    if (hl_text_starts_with(key, "spark.hadoop.") && hl_option_find(key + strlen("spark.hadoop.")))
        return key + strlen("spark.hadoop.");
    return hl_text_starts_with(key, "spark.hoodie.") ? key + strlen("spark.") : key;
}

static const char *stored_name(const hl_option_spec *spec, const char *key)
{
    return spec->kind == HL_OPTION_PREFIX ? key : spec->info.name;
}

static hl_status set(hl_options *options, const char *key, const char *value, idle_keys *idle, hl_error *err)
{
    key = without_spark_prefix(key);
    const hl_option_spec *spec = hl_option_find(key);
    if (!spec)
        return set_foreign(options, key, value, idle, err);
    hl_buf kept = {0};
    hl_status status = hl_option_value_check(spec, key, value, &kept, err);
    if (status == HL_OK) {
        const char *name = stored_name(spec, key);
        hl_properties_set(&options->values, name, hl_buf_text(&kept));
        hl_properties_set(&options->spellings, name, key);
    }
    hl_buf_free(&kept);
    return status;
}

hl_status hl_options_set(hl_options *options, const char *key, const char *value, hl_error *err)
{
    idle_keys idle = {0};
    hl_status status = set(options, key, value, &idle, err);
    report_idle_keys(&idle);
    free_idle_keys(&idle);
    return status;
}

void hl_options_unset(hl_options *options, const char *name)
{
    hl_properties_set(&options->values, name, NULL);
    hl_properties_set(&options->spellings, name, NULL);
}

static bool has_been_set(const hl_options *options, const char *key)
{
    key = without_spark_prefix(key);
    const hl_option_spec *spec = hl_option_find(key);
    return spec ? hl_options_get(options, stored_name(spec, key)) != NULL : hl_names_contain(&options->reported, key);
}

/* A key without effect is left as it is, since its variables may have been meant for Spark. */
static hl_status set_from_file(hl_options *options, const hl_property *entry, idle_keys *idle, hl_error *err)
{
    const char *key = without_spark_prefix(entry->key);
    const hl_option_spec *spec = hl_option_find(key);
    if (!spec)
        return set(options, key, entry->value, idle, err);
    hl_buf value = {0};
    bool has_variables;
    hl_status status = hl_variables_expand(entry->value, &value, &has_variables, err);
    bool is_expanded = status == HL_OK;
    if (is_expanded)
        status = set(options, key, hl_buf_text(&value), idle, err);
    if (!is_expanded)
        hl_error_add_context(err, "%s", entry->key);
    else if (has_variables && status != HL_OK)
        hl_error_set(err, status, "%s: the environment gives no valid value for '%s'", entry->key, entry->value);
    else if (has_variables)
        hl_names_add(&options->from_environment, stored_name(spec, key));
    hl_buf_free(&value);
    return status;
}

/* Leaves out, unchecked, what `stronger` has set. */
static hl_status load(hl_options *options, const char *path, const hl_options *stronger, hl_error *err)
{
    hl_buf text = {0};
    hl_properties entries = {0};
    idle_keys idle = {0};
    hl_status status = hl_local_file_read(path, HL_MIB, &text, err);
    if (status == HL_OK) {
        status = hl_properties_parse(hl_buf_view(&text), &entries, err);
        if (status == HL_OK && entries.count > MAX_KEYS_IN_FILE)
            status =
                hl_fail(err, HL_BAD_OPTION, "it has more than %d keys; is it a properties file?", MAX_KEYS_IN_FILE);
        for (size_t i = 0; status == HL_OK && i < entries.count; i++)
            if (!stronger || !has_been_set(stronger, entries.items[i].key))
                status = set_from_file(options, &entries.items[i], &idle, err);
        if (status == HL_OK)
            report_idle_keys(&idle);
        else
            hl_error_add_context(err, "%s", path);
    }
    free_idle_keys(&idle);
    hl_properties_free(&entries);
    hl_buf_free(&text);
    return status == HL_OK ? HL_OK : (err->status = HL_BAD_OPTION);
}

hl_status hl_options_load(hl_options *options, const char *path, hl_error *err)
{
    return load(options, path, NULL, err);
}

hl_status hl_options_load_defaults(hl_options *options, const char *path, hl_error *err)
{
    /* A copy, so that within the file a later spelling still replaces an earlier one. */
    hl_options *stronger = hl_options_copy(options);
    hl_status status = load(options, path, stronger, err);
    hl_options_free(stronger);
    return status;
}

const char *hl_options_get(const hl_options *options, const char *name)
{
    return hl_properties_get(&options->values, name);
}

/* Settings that are passed on to a library are never shown, since any of them could be a secret. */
bool hl_options_is_secret(const hl_options *options, const char *key)
{
    static const char *const words[] = {"auth",   "credential", "password", "secret",        "token",
                                        "access", "user",       "jdbcurl",  "encryption.key"};
    const hl_option_spec *spec = hl_option_find(key);
    if (!spec || spec->kind == HL_OPTION_PREFIX || hl_names_contain(&options->from_environment, key))
        return true;
    for (size_t i = 0; i < HL_COUNT(words); i++)
        if (strcasestr(spec->info.name, words[i]))
            return true;
    const char *value = hl_options_get(options, key);
    return strstr(value, "://") && strchr(value, '@');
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
