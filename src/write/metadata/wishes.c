/* Which indexes, and statistics of which columns, the table and the options call for. */

#include "base/options.h"
#include "format/avro.h"
#include "metadata/summary_stats.h"
#include "write/metadata/keeping.h"
#include "write/metadata/options.h"

enum {
    DEFAULT_COLUMN_COUNT = 32 /* Java's, from table version 8 on. Before that it takes all. */
};

static const char *const switches[HL_INDEX_COUNT] = {HL_OPTION_METADATA, HL_OPTION_COLUMN_STATS,
                                                     HL_OPTION_PARTITION_STATS, HL_OPTION_RECORD_INDEX};

hl_index_set hl_indexes_switched_off(const hl_options *options)
{
    hl_index_set off = 0;
    for (hl_metadata_index index = 0; index < HL_INDEX_COUNT; index++)
        if (hl_options_get(options, switches[index]) && !hl_options_boolean(options, switches[index]))
            off |= HL_INDEX_BIT(index);
    if (hl_index_set_has(off, HL_INDEX_COLUMN_STATS))
        off |= HL_INDEX_BIT(HL_INDEX_PARTITION_STATS);
    return hl_index_set_has(off, HL_INDEX_FILES) ? HL_INDEX_BIT(HL_INDEX_COUNT) - 1 : off;
}

/* As in Java, the key of an index that the table cannot have does nothing. */
hl_index_set hl_keeper_wanted(const hl_keeper *keeper)
{
    const hl_writer *writer = keeper->writer;
    const hl_index_set had = keeper->announced.kept | keeper->announced.owed;
    hl_index_set asked = hl_options_is(writer->options, "index", "record") ? HL_INDEX_BIT(HL_INDEX_RECORDS) : 0;
    for (hl_metadata_index index = 0; index < HL_INDEX_COUNT; index++)
        if (hl_options_boolean(writer->options, switches[index]))
            asked |= HL_INDEX_BIT(index);
    if (hl_index_set_has(asked & ~had, HL_INDEX_COLUMN_STATS))
        asked |= HL_INDEX_BIT(HL_INDEX_PARTITION_STATS);
    if (!writer->dialect.has_completion_times || writer->config.partition_fields.count == 0)
        asked &= ~HL_INDEX_BIT(HL_INDEX_PARTITION_STATS);
    if (!writer->dialect.has_record_index)
        asked &= ~HL_INDEX_BIT(HL_INDEX_RECORDS);
    asked &= ~hl_indexes_switched_off(writer->options);
    if (hl_index_set_has(asked, HL_INDEX_PARTITION_STATS))
        asked |= HL_INDEX_BIT(HL_INDEX_COLUMN_STATS);
    return asked | had ? asked | had | HL_INDEX_BIT(HL_INDEX_FILES) : 0;
}

static bool has_typed_stats(const hl_keeper *keeper)
{
    return keeper->announced.has_typed_stats;
}

static void add_column(hl_keeper *keeper, const char *name)
{
    hl_stat_columns found = {0};
    hl_stat_columns_add(&found, &keeper->stored, name);
    if (found.paths.count && hl_stats_can_hold(found.paths.items[0].field, has_typed_stats(keeper)))
        hl_stat_columns_add(&keeper->columns, &keeper->stored, name);
    hl_stat_columns_free(&found);
}

/* Those of `fields` that Java would choose. */
static void list_default_columns(const hl_keeper *keeper, const hl_field *fields, hl_names *out)
{
    size_t limit = keeper->announced.has_definitions ? DEFAULT_COLUMN_COUNT : SIZE_MAX;
    for (size_t i = 0, count = 0; i < fields->child_count && count < limit; i++)
        if (hl_stats_can_hold(&fields->children[i], has_typed_stats(keeper))) {
            hl_names_add(out, fields->children[i].name);
            count++;
        }
}

/* A definition that leaves out a column was a user's choice, and older files have no statistics of that column. */
static bool is_defined_by_default(const hl_keeper *keeper)
{
    const char *committed = keeper->writer->turn.stored_schema;
    hl_field fields = {0};
    hl_names defaults = {0};
    hl_error ignored;
    bool is_default = !committed || hl_avro_schema_parse(hl_view_of(committed), &fields, &ignored) == HL_OK;
    list_default_columns(keeper, &fields, &defaults);
    for (size_t i = 0; is_default && i < defaults.count; i++)
        is_default = hl_names_contain(&keeper->announced.stat_columns, defaults.items[i]);
    hl_names_free(&defaults);
    hl_field_free(&fields);
    return is_default;
}

static void list_columns(const hl_keeper *keeper, const hl_field *fields, hl_names *out)
{
    const hl_names *defined = &keeper->announced.stat_columns;
    const char *listed = hl_options_get(keeper->writer->options, HL_OPTION_STAT_COLUMNS);
    for (hl_meta_column i = 0; i < HL_META_COUNT; i++)
        if (!keeper->announced.has_definitions || (i != HL_META_COMMIT_SEQNO && i != HL_META_FILE_NAME))
            hl_names_add(out, hl_meta_names[i]);
    for (size_t i = 0; i < defined->count; i++)
        hl_names_add(out, defined->items[i]);
    if (listed && *listed)
        hl_names_split(listed, ',', out);
    else if (!defined->count || is_defined_by_default(keeper))
        list_default_columns(keeper, fields, out);
}

void hl_keeper_choose_columns(hl_keeper *keeper, const hl_table_schema *schema)
{
    bool has_stats =
        hl_keeper_wanted(keeper) & (HL_INDEX_BIT(HL_INDEX_COLUMN_STATS) | HL_INDEX_BIT(HL_INDEX_PARTITION_STATS));
    hl_buf source = {0};
    char *defined = hl_names_join(&keeper->announced.stat_columns, ",");
    hl_buf_printf(&source, "%d %d %s ", has_stats, has_typed_stats(keeper), defined);
    hl_schema_print(&schema->fields, &source);
    free(defined);
    if (keeper->columns_source && strcmp(keeper->columns_source, hl_buf_text(&source)) == 0) {
        hl_buf_free(&source);
        return;
    }
    free(keeper->columns_source);
    keeper->columns_source = hl_buf_take_text(&source);

    hl_field earlier_stored = keeper->stored;
    hl_stat_columns earlier = keeper->columns;
    hl_names names = {0};
    keeper->stored = hl_schema_with_meta(&schema->fields);
    keeper->columns = (hl_stat_columns){0};
    if (has_stats)
        list_columns(keeper, &schema->fields, &names);
    for (size_t i = 0; i < names.count; i++)
        add_column(keeper, names.items[i]);

    bool is_same = earlier.names.count == keeper->columns.names.count;
    for (size_t i = 0; is_same && i < earlier.names.count; i++)
        is_same = strcmp(earlier.names.items[i], keeper->columns.names.items[i]) == 0 &&
                  hl_field_same_type(earlier.paths.items[i].field, keeper->columns.paths.items[i].field);
    if (!is_same) {
        keeper->edition++;
        hl_partition_totals_free(&keeper->totals);
    }
    hl_names_free(&names);
    hl_stat_columns_free(&earlier);
    hl_field_free(&earlier_stored);
}

bool hl_keeper_lacks_columns(const hl_keeper *keeper)
{
    const hl_names *defined = &keeper->announced.stat_columns;
    const char *listed = hl_options_get(keeper->writer->options, HL_OPTION_STAT_COLUMNS);
    for (size_t i = 0; listed && *listed && defined->count && i < keeper->columns.names.count; i++)
        if (!hl_names_contain(defined, keeper->columns.names.items[i]))
            return true;
    return false;
}
