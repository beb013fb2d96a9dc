#include "services/verify_keys.h"

#include "write/sorter.h"

enum {
    EXAMPLES = 3
};

struct hl_key_census {
    hl_field field;
    hl_field_paths order;
    hl_sorter *sorter;
};

hl_key_census *hl_key_census_new(const hl_runtime *runtime)
{
    hl_key_census *census = hl_new(hl_key_census);
    census->field = hl_field_make("key", HL_TYPE_STRING);
    hl_vec_push(&census->order, (hl_field_path){.name = "key", .field = &census->field, .depth = 1});
    size_t memory_bytes = hl_runtime_share(runtime, HL_SHARE_PENDING) + hl_runtime_share(runtime, HL_SHARE_DIRECTORY);
    census->sorter = hl_sorter_new(&census->order, memory_bytes, NULL);
    return census;
}

hl_status hl_key_census_add(hl_key_census *census, const hl_column *keys, hl_error *err)
{
    const hl_batch rows = {
        .type = HL_TYPE_STRUCT, .length = keys->length, .children = (hl_column *)keys, .child_count = 1};
    return hl_sorter_add(census->sorter, &rows, err);
}

/* An upsert leaves one row for a key: the one with the greatest ordering value, or else the last that it is given. */
static void add_finding(hl_checkup *checkup, const char *partition, size_t count, const char *examples)
{
    char *place = hl_partition_phrase(partition);
    hl_finding *finding = hl_checkup_add(checkup, HL_DAMAGE, "duplicate-keys", partition,
                                         hl_format("%s holds %zu key%s more than once: %s%s", place, count,
                                                   count == 1 ? "" : "s", examples, count > EXAMPLES ? ", ..." : ""));
    free(place);
    if (checkup->table->config.key_fields.count == 0) {
        finding->advice = hl_text_copy("The table makes its own keys, so a file was copied; remove the stray files.");
        return;
    }
    finding->advice = hl_text_copy("Inserts do not look for stored keys. The command keeps the newest row of each.");
    hl_finding_mend_with(checkup, finding,
                         hl_format("hoodlet sql -t t=%s 'INSERT INTO t SELECT * FROM t QUALIFY count(*) OVER "
                                   "(PARTITION BY %s_hoodie_record_key) > 1 ORDER BY _hoodie_commit_time'",
                                   checkup->shell_location, partition ? "_hoodie_partition_path, " : ""));
}

hl_status hl_key_census_report(hl_key_census *census, hl_checkup *checkup, const char *partition, hl_error *err)
{
    hl_batch rows = {0};
    hl_buf last = {0}, examples = {0};
    size_t copies = 0, duplicated = 0;
    hl_status status;
    while ((status = hl_sorter_next(census->sorter, SIZE_MAX, &rows, err)) == HL_OK && rows.length) {
        for (size_t row = 0; row < rows.length; row++) {
            if (hl_column_is_null(rows.children, row))
                continue;
            hl_view key = hl_column_view(rows.children, row);
            copies = copies && hl_view_equal(key, hl_buf_view(&last)) ? copies + 1 : 1;
            if (copies == 2 && duplicated++ < EXAMPLES)
                hl_buf_printf(&examples, "%s'%.*s'", examples.size ? ", " : "", (int)key.size, key.data);
            last.size = 0;
            hl_buf_append_view(&last, key);
        }
    }
    if (status == HL_OK && duplicated)
        add_finding(checkup, partition, duplicated, hl_buf_text(&examples));
    hl_column_free(&rows);
    hl_buf_free(&last);
    hl_buf_free(&examples);
    return status;
}

void hl_key_census_free(hl_key_census *census)
{
    hl_sorter_free(census->sorter);
    hl_vec_free(&census->order);
    hl_field_free(&census->field);
    free(census);
}
