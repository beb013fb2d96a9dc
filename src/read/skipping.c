#include "read/skipping.h"

#include "metadata/stat_range.h"
#include "metadata/stats_index.h"
#include "table/partition_value.h"
#include "table/schema.h"

/* What the statistics under one key say. */
typedef struct verdict {
    hl_stat_source source;
    const hl_field *column;
    bool excludes;
    int64_t value_count; /* 0 unless they were found. */
} verdict;

typedef struct inquiry {
    const hl_skipping *skipping;
    HL_VEC(const hl_field *) columns; /* Those with predicates, each once. */
    hl_buf key;
    hl_intern keys;
    HL_VEC(verdict) verdicts; /* Numbered as `keys` are. */
} inquiry;

static inquiry begin_inquiry(const hl_skipping *skipping)
{
    inquiry self = {skipping};
    for (size_t i = 0; i < skipping->schema->child_count; i++) {
        const hl_field *column = &skipping->schema->children[i];
        bool has_predicate = false;
        for (size_t j = 0; j < skipping->predicate_count; j++)
            has_predicate |= strcmp(skipping->predicates[j].column, column->name) == 0;
        /* In the files, a dropped column is all nulls. */
        if (has_predicate && !hl_partition_column_is_dropped(skipping->store->data, column->name))
            hl_vec_push(&self.columns, column);
    }
    return self;
}

static void end_inquiry(inquiry *self)
{
    hl_vec_free(&self->columns);
    hl_buf_free(&self->key);
    hl_intern_free(&self->keys);
    hl_vec_free(&self->verdicts);
}

/* The verdict on a column in one file or, without `file`, in the partition. The first call asks for it. */
static verdict *verdict_on(inquiry *self, const hl_field *column, const char *partition, const hl_data_file *file,
                           hl_stat_source source)
{
    self->key.size = 0;
    if (file)
        hl_column_stats_key(column->name, partition, file->name, &self->key);
    else
        hl_partition_stats_key(column->name, partition, &self->key);
    size_t number = hl_intern_add(&self->keys, hl_buf_view(&self->key));
    if (number == self->verdicts.count)
        hl_vec_push(&self->verdicts, (verdict){source, column});
    return &self->verdicts.items[number];
}

static void judge(void *context, size_t number, const hl_column_stats *stats)
{
    const inquiry *self = context;
    verdict *own = &self->verdicts.items[number];
    const hl_value_range range = hl_stat_range(stats, own->source, own->column->type);
    own->value_count = stats->value_count;
    for (size_t i = 0; i < self->skipping->predicate_count; i++) {
        const hl_predicate *predicate = &self->skipping->predicates[i];
        if (strcmp(predicate->column, own->column->name) == 0 && !hl_predicate_may_match(predicate, &range))
            own->excludes = true;
    }
}

static hl_status ask(inquiry *self, const char *index, hl_error *err)
{
    if (!self->verdicts.count)
        return HL_OK;
    hl_file_slices slices = {0};
    hl_status status = hl_metadata_slices(self->skipping->store, index, &slices, err);
    if (status == HL_OK)
        status = hl_stats_index_find(self->skipping->store, &slices, &self->keys, judge, self, err);
    hl_file_slices_free(&slices);
    return status;
}

/* A partition's statistics add up only those files that have any for the column. The key is in all of them. */
static bool excludes_partition(inquiry *self, const char *partition)
{
    const hl_field *key = &self->skipping->schema->children[HL_META_RECORD_KEY];
    const int64_t rows = verdict_on(self, key, partition, NULL, HL_STATS_OF_PARTITION)->value_count;
    bool excludes = false;
    for (size_t i = 0; i < self->columns.count; i++) {
        const verdict *found = verdict_on(self, self->columns.items[i], partition, NULL, HL_STATS_OF_PARTITION);
        excludes |= found->excludes && found->value_count == rows;
    }
    return excludes;
}

hl_status hl_skip_partitions(const hl_skipping *skipping, hl_names *partitions, hl_error *err)
{
    inquiry self = begin_inquiry(skipping);
    const bool is_possible =
        self.columns.count && partitions->count > 1 && hl_metadata_has_sound_partition_stats(skipping->store);
    for (size_t i = 0; is_possible && i < partitions->count; i++)
        (void)excludes_partition(&self, partitions->items[i]);
    hl_status status = ask(&self, HL_PARTITION_STATS_INDEX, err);
    size_t kept = 0;
    for (size_t i = 0; i < partitions->count; i++) {
        if (status == HL_OK && is_possible && excludes_partition(&self, partitions->items[i]))
            free(partitions->items[i]);
        else
            partitions->items[kept++] = partitions->items[i];
    }
    partitions->count = kept;
    end_inquiry(&self);
    return status;
}

/* A merged row takes each value from some file, though not all from the same, so one column must rule all files out. */
static bool excludes_slice(inquiry *self, const hl_file_slice *slice)
{
    if (!hl_stats_cover_slice(self->skipping->store->data, slice))
        return false;
    bool excludes = false;
    for (size_t i = 0; i < self->columns.count; i++) {
        const hl_field *column = self->columns.items[i];
        bool excludes_all = !slice->base.name ||
                            verdict_on(self, column, slice->partition, &slice->base, HL_STATS_OF_BASE_FILE)->excludes;
        for (size_t j = 0; j < slice->logs.count; j++)
            excludes_all &=
                verdict_on(self, column, slice->partition, &slice->logs.items[j], HL_STATS_OF_LOG)->excludes;
        excludes |= excludes_all;
    }
    return excludes;
}

hl_status hl_skip_slices(const hl_skipping *skipping, hl_file_slices *slices, hl_error *err)
{
    inquiry self = begin_inquiry(skipping);
    const bool is_possible = hl_metadata_has_index(skipping->store->data, HL_COLUMN_STATS_INDEX);
    for (size_t i = 0; is_possible && i < slices->count; i++)
        (void)excludes_slice(&self, &slices->items[i]);
    hl_status status = ask(&self, HL_COLUMN_STATS_INDEX, err);
    size_t kept = 0;
    for (size_t i = 0; i < slices->count; i++) {
        if (status == HL_OK && is_possible && excludes_slice(&self, &slices->items[i]))
            hl_file_slice_free(&slices->items[i]);
        else
            slices->items[kept++] = slices->items[i];
    }
    slices->count = kept;
    end_inquiry(&self);
    return status;
}
