#include "services/verify_places.h"

/* How Java spells a time or a fraction depends on the JVM's zone and release, and on the operation. */
static bool has_settled_spelling(const hl_table_config *config, const hl_field_paths *fields)
{
    if (hl_properties_get(&config->properties, "hoodlet.spelling.checked"))
        return true;
    bool is_settled = config->key_generator != HL_KEYS_UNKNOWN && config->timestamp_partition_fields.count == 0 &&
                      !config->drops_partition_columns;
    for (size_t i = 0; i < fields->count; i++) {
        hl_type type = fields->items[i].field->type;
        is_settled &= type == HL_TYPE_STRING || type == HL_TYPE_DATE || type <= HL_TYPE_LONG;
    }
    return is_settled;
}

void hl_place_rules_bind(const hl_checkup *checkup, const hl_field *schema, hl_place_rules *out)
{
    const hl_table_config *config = &checkup->table->config;
    hl_error ignored;
    *out = (hl_place_rules){.settings.buckets = (size_t)hl_options_number(checkup->options, "buckets")};
    if (hl_keying_bind(config, checkup->options, &out->settings, false, schema, &out->keying, &ignored) != HL_OK)
        return;
    out->knows_keys = out->keying.key.fields.count > 0;
    out->knows_partitions =
        config->partition_fields.count && has_settled_spelling(config, &out->keying.partition.fields);
}

void hl_place_rules_free(hl_place_rules *rules)
{
    hl_keying_free(&rules->keying);
}

static void count_by_partition(const hl_partition_spelling *spelling, const char *stored, const hl_batch *rows,
                               hl_misplaced *out)
{
    hl_buf identity = {0}, known_good = {0}, path = {0};
    hl_error ignored;
    /* Before Hudi 0.12, that was the folder for nulls. */
    bool is_old_default = strstr(stored, "default");
    for (size_t row = 0; row < rows->length; row++) {
        identity.size = path.size = 0;
        hl_partition_append_identity(spelling, rows, row, &identity);
        if (known_good.size && hl_view_equal(hl_buf_view(&identity), hl_buf_view(&known_good)))
            continue;
        /* A value that we would refuse says nothing about where another engine puts it. */
        if (hl_partition_append_path(spelling, rows, row, &path, &ignored) != HL_OK ||
            strcmp(hl_buf_text(&path), stored) == 0 ||
            (is_old_default && strstr(path.data, "__HIVE_DEFAULT_PARTITION__"))) {
            known_good.size = 0;
            hl_buf_append_view(&known_good, hl_buf_view(&identity));
        } else if (out->by_partition++ == 0) {
            out->right_partition = hl_text_copy(path.data);
        }
    }
    hl_buf_free(&identity);
    hl_buf_free(&known_good);
    hl_buf_free(&path);
}

static void count_by_bucket(const hl_place_rules *rules, const char *file_id, const hl_batch *rows,
                            const hl_column *keys, hl_misplaced *out)
{
    const hl_keying *keying = &rules->keying;
    size_t stored = strspn(file_id, "0123456789") == 8 ? strtoul(file_id, NULL, 10) : SIZE_MAX;
    hl_buf scratch = {0};
    /* A key of one field is stored with or without that field's name, as the table's first writer chose. */
    bool names_fields = keying->key.names_fields || (hl_record_key_append(&keying->key, rows, 0, &scratch) &&
                                                     !hl_view_equal(hl_buf_view(&scratch), hl_column_view(keys, 0)));
    for (size_t row = 0; row < rows->length; row++) {
        uint32_t hash;
        if (hl_bucket_hash(&keying->bucket_fields, names_fields, rows, row, &scratch, &hash) &&
            hash % rules->settings.buckets != stored && out->by_bucket++ == 0)
            out->right_bucket = hash % rules->settings.buckets;
    }
    hl_buf_free(&scratch);
}

void hl_misplaced_count(const hl_place_rules *rules, const hl_file_slice *slice, const hl_batch *rows,
                        const hl_column *keys, hl_misplaced *out)
{
    if (rules->knows_partitions)
        count_by_partition(&rules->keying.partition, slice->partition, rows, out);
    if (rules->knows_keys && rules->settings.buckets)
        count_by_bucket(rules, slice->file_id, rows, keys, out);
}

static void add_finding(hl_checkup *checkup, const char *check, const hl_file_slice *slice, size_t count,
                        const char *right_place)
{
    char *place = hl_partition_phrase(slice->partition);
    hl_finding *finding = hl_checkup_add(
        checkup, HL_DAMAGE, check, slice->partition,
        hl_format("the file group %s of %s holds %zu row%s elsewhere, %sin %s", slice->file_id, place, count,
                  count == 1 ? " that belongs" : "s that belong", count == 1 ? "" : "the first ", right_place));
    finding->advice = hl_text_copy("The command rewrites the whole table, by way of a file in this folder.");
    int64_t buckets = hl_options_number(checkup->options, "buckets");
    char *index = buckets ? hl_format(" --index bucket --buckets %d", (int)buckets) : hl_text_copy("");
    hl_finding_mend_with(checkup, finding,
                         hl_format("hoodlet read %s --output parquet > hoodlet-rows.parquet && hoodlet write %s "
                                   "hoodlet-rows.parquet --op insert_overwrite_table%s",
                                   checkup->shell_location, checkup->shell_location, index));
    free(index);
    free(place);
}

void hl_misplaced_report(hl_misplaced *misplaced, const hl_file_slice *slice, hl_checkup *checkup)
{
    char *partition = hl_partition_phrase(misplaced->right_partition);
    char *bucket = hl_format("bucket %zu", misplaced->right_bucket);
    if (misplaced->by_partition)
        add_finding(checkup, "wrong-partition", slice, misplaced->by_partition, partition);
    if (misplaced->by_bucket)
        add_finding(checkup, "wrong-bucket", slice, misplaced->by_bucket, bucket);
    free(partition);
    free(bucket);
    free(misplaced->right_partition);
}
