#include "write/keying.h"

#include "write/table_options.h"

static hl_status bind_partitions(const hl_table_config *config, const hl_options *options, hl_keying *keying,
                                 hl_error *err)
{
    hl_partition_spelling *spelling = &keying->partition;
    spelling->is_hive_style = config->is_hive_style;
    spelling->is_url_encoded = config->is_url_encoded;
    for (size_t i = 0; i < config->partition_fields.count; i++)
        hl_vec_push(&spelling->is_time,
                    hl_names_contain(&config->timestamp_partition_fields, config->partition_fields.items[i]));
    hl_status status =
        hl_field_paths_find(keying->schema, &config->partition_fields, "partition", &spelling->fields, err);
    if (status == HL_OK && config->timestamp_partition_fields.count)
        status = hl_time_partition_new(options, &spelling->time_format, err);
    return status;
}

/* Java's releases agree on the hash only if the fields are taken in the key's order. */
static hl_status bind_buckets(const hl_options *options, hl_keying *keying, hl_error *err)
{
    hl_names wanted = {0};
    hl_names_split(hl_options_get(options, HL_OPTION_BUCKET_FIELDS), ',', &wanted);
    for (size_t i = 0; i < keying->key.fields.count; i++) {
        const hl_field_path *field = &keying->key.fields.items[i];
        size_t next = keying->bucket_fields.count;
        if (wanted.count == 0 || (next < wanted.count && strcmp(wanted.items[next], field->name) == 0))
            hl_vec_push(&keying->bucket_fields, *field);
    }
    bool found_all = keying->bucket_fields.count >= wanted.count;
    hl_names_free(&wanted);
    if (!found_all)
        return hl_fail(err, HL_BAD_OPTION,
                       HL_OPTION_BUCKET_FIELDS " is '%s'; it must list key fields, in the key's order",
                       hl_options_get(options, HL_OPTION_BUCKET_FIELDS));
    return HL_OK;
}

hl_status hl_keying_bind(const hl_table_config *config, const hl_options *options, const hl_write_settings *settings,
                         bool names_lone_key_field, const hl_field *schema, hl_keying *out, hl_error *err)
{
    *out = (hl_keying){.schema = schema, .settings = settings, .ordering_schema = hl_schema_make()};
    out->key.names_fields = config->key_fields.count > 1 || names_lone_key_field;
    out->delete_flags = hl_delete_flags_find(&config->merge, schema);

    hl_status status = hl_field_paths_find(schema, &config->key_fields, "key", &out->key.fields, err);
    if (status == HL_OK && (config->merge.orders_logs || config->merge.orders_base))
        status = hl_field_paths_find(schema, &config->merge.ordering_fields, "ordering", &out->ordering, err);
    for (size_t i = 0; i < out->ordering.count; i++)
        hl_field_add(&out->ordering_schema, hl_field_copy(out->ordering.items[i].field));
    if (status == HL_OK)
        status = bind_partitions(config, options, out, err);
    if (status == HL_OK && settings->buckets)
        status = bind_buckets(options, out, err);
    return status;
}

ptrdiff_t hl_keying_key_column(const hl_keying *keying)
{
    const hl_field_paths *fields = &keying->key.fields;
    if (fields->count != 1 || keying->key.names_fields || fields->items[0].depth != 1 ||
        fields->items[0].field->type != HL_TYPE_STRING)
        return -1;
    return fields->items[0].steps[0];
}

void hl_keying_free(hl_keying *keying)
{
    hl_vec_free(&keying->key.fields);
    hl_vec_free(&keying->ordering);
    hl_field_free(&keying->ordering_schema);
    hl_vec_free(&keying->bucket_fields);
    hl_vec_free(&keying->partition.fields);
    hl_vec_free(&keying->partition.is_time);
    hl_time_partition_free(keying->partition.time_format);
    *keying = (hl_keying){0};
}
