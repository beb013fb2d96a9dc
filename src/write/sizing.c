#include "write/sizing.h"

#include <math.h>

#include "columns/flat.h"
#include "format/parquet.h"

/* Writing this much anew costs about as much as two more files in a commit. */
#define BYTES_WORTH_TWO_FILES (256 * HL_KIB)

enum {
    ROWS_FOR_A_FAIR_SAMPLE = 256, /* With fewer, the footer is most of the file. */
    META_BYTES_PER_ROW = 10,      /* The bloom filter and sequence number. */
};

/* The size of the rows in Parquet, with their keys once more, as a base file holds them; 0 if that cannot be had. */
static size_t trial_size(const hl_sizing *sizing, const hl_keying *keying, const hl_batch *rows)
{
    hl_field schema = hl_field_copy(keying->schema);
    hl_batch trial = hl_column_borrow(rows);
    trial.children = hl_realloc(trial.children, rows->child_count + keying->key.fields.count, sizeof trial);
    for (size_t i = 0; i < keying->key.fields.count; i++) {
        hl_field_add(&schema, hl_field_copy(keying->key.fields.items[i].field));
        trial.children[trial.child_count++] =
            hl_column_borrow(hl_field_path_column(&keying->key.fields.items[i], rows));
    }
    hl_buf bytes = {0};
    hl_output *output = hl_output_to_buf(&bytes);
    hl_parquet_writer *writer = NULL;
    hl_error ignored; /* Rows that were rejected are still in the batch. */
    bool is_written =
        hl_parquet_writer_open(output, &schema, &(hl_parquet_settings){sizing->settings->codec, HL_BATCH_BYTES},
                               &writer, &ignored) == HL_OK &&
        hl_parquet_writer_add(writer, &trial, &ignored) == HL_OK &&
        hl_parquet_writer_finish(writer, NULL, &ignored) == HL_OK;
    size_t size = is_written ? bytes.size : 0;
    hl_parquet_writer_free(writer);
    hl_output_close(output);
    hl_buf_free(&bytes);
    hl_column_free(&trial);
    hl_field_free(&schema);
    return size;
}

void hl_sizing_sample(hl_sizing *sizing, const hl_keying *keying, const hl_batch *rows)
{
    if (sizing->is_measured || rows->length == 0)
        return;
    sizing->is_measured = rows->length >= ROWS_FOR_A_FAIR_SAMPLE;
    size_t bytes = sizing->is_measured ? trial_size(sizing, keying, rows) : 0;
    sizing->bytes_per_row = (double)(bytes ? bytes : hl_column_bytes(rows)) / (double)rows->length + META_BYTES_PER_ROW;
}

void hl_sizing_observe(hl_sizing *sizing, uint64_t file_bytes, size_t rows)
{
    if (rows < ROWS_FOR_A_FAIR_SAMPLE)
        return;
    sizing->bytes_per_row = (double)file_bytes / (double)rows;
    sizing->is_measured = true;
}

static uint64_t merged_size(const hl_file_group *group)
{
    return hl_file_slice_merged_size(&group->slice);
}

/* Each commit writes a padded file anew, so the default limit is shared among its partitions. But each also pays for
 * every file group that it updates, and the sum of the two costs is least at the geometric mean below. */
static uint64_t padding_limit(const hl_sizing *sizing, const hl_partition *partition)
{
    const hl_write_settings *settings = sizing->settings;
    uint64_t limit = HL_MIN(settings->small_file_bytes, settings->max_file_bytes / 10 * 9);
    if (!settings->shares_padding)
        return limit;
    uint64_t bytes = 0;
    for (size_t i = 0; i < partition->groups.count; i++)
        bytes += merged_size(partition->groups.items[i]);
    uint64_t cheapest = (uint64_t)sqrt((double)HL_MAX(bytes, BYTES_WORTH_TWO_FILES) * BYTES_WORTH_TWO_FILES);
    return HL_MIN(limit, HL_MAX(cheapest, settings->small_file_bytes / HL_MAX(sizing->busy_partitions, 1)));
}

static hl_file_group *smallest_to_pad(const hl_sizing *sizing, const hl_partition *partition)
{
    uint64_t limit = sizing->settings->operation == HL_OP_BULK_INSERT ? 0 : padding_limit(sizing, partition);
    hl_file_group *smallest = NULL;
    for (size_t i = 0; i < partition->groups.count; i++) {
        hl_file_group *group = partition->groups.items[i];
        if (!group->takes_inserts && !group->slice.is_compacting && !group->slice.is_clustering &&
            merged_size(group) < limit) {
            smallest = group;
            limit = merged_size(group);
        }
    }
    return smallest;
}

void hl_sizing_choose_target(const hl_sizing *sizing, hl_layout *layout, hl_partition *partition)
{
    hl_file_group *group = smallest_to_pad(sizing, partition);
    if (!group)
        group = hl_layout_add_group(layout, partition, -1);
    group->room = (size_t)((double)(sizing->settings->max_file_bytes - merged_size(group)) / sizing->bytes_per_row) + 1;
    /* Java's simple and bloom indexes read base files only, so a new key never goes to a log. */
    group->takes_inserts = group->needs_base_file = true;
    partition->insert_target = group;
}
