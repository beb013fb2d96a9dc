/* Whether a query for the least or greatest value of a column in a slice, or for its nulls, would read that slice. */

#include "metadata/stat_range.h"
#include "metadata/stats_index.h"
#include "services/verify_metadata.h"
#include "table/partition_value.h"
#include "table/schema.h"

enum {
    LEAST,
    GREATEST,
    NULLS,
};

/* What the statistics under one key say. */
typedef struct answer {
    hl_stat_source source;
    size_t column;
    unsigned denials; /* A bit for each probe. */
    int64_t value_count;
} answer;

typedef struct hearing {
    const hl_field *stored;
    const hl_summary *summaries;
    hl_intern keys;
    HL_VEC(answer) answers; /* For each file, for each column. */
} hearing;

static bool is_denied(const hl_scalar *value, const hl_value_range *range)
{
    return value->bytes.size < HL_SUMMARY_LONGEST_BOUND &&
           !hl_predicate_may_match(&(hl_predicate){"", HL_EQUAL, value, 1}, range);
}

static void hear(void *context, size_t number, const hl_column_stats *stats)
{
    const hearing *self = context;
    answer *own = &self->answers.items[number];
    const hl_summary *rows = &self->summaries[own->column];
    const hl_value_range range = hl_stat_range(stats, own->source, self->stored->children[own->column].type);
    own->value_count = stats->value_count;
    own->denials = (rows->has_bounds && is_denied(&rows->min, &range)) << LEAST |
                   (rows->has_bounds && is_denied(&rows->max, &range)) << GREATEST |
                   (rows->null_count && !range.may_have_nulls) << NULLS;
}

static void ask(hearing *self, const char *partition, const char *file, hl_stat_source source)
{
    hl_buf key = {0};
    for (size_t i = 0; i < self->stored->child_count; i++) {
        key.size = 0;
        if (file)
            hl_column_stats_key(self->stored->children[i].name, partition, file, &key);
        else
            hl_partition_stats_key(self->stored->children[i].name, partition, &key);
        hl_intern_add(&self->keys, hl_buf_view(&key));
        hl_vec_push(&self->answers, (answer){source, i});
    }
    hl_buf_free(&key);
}

/* The caller owns the result, which is NULL if every value is allowed for by some file. Ends the hearing. */
static char *find_fault(hearing *self, const hl_table *table, const char *index, const hl_file_slice *slice)
{
    static const char *const probes[] = {"its least value", "its greatest value", "its nulls"};
    const size_t columns = self->stored->child_count;
    char *fault = NULL;
    for (size_t column = 0; !fault && self->answers.count && column < columns; column++) {
        const char *name = self->stored->children[column].name;
        const answer *first = &self->answers.items[column];
        const bool is_partial = first->source == HL_STATS_OF_PARTITION &&
                                first->value_count != self->answers.items[HL_META_RECORD_KEY].value_count;
        unsigned denials = is_partial || hl_partition_column_is_dropped(table, name) ? 0 : ~0U;
        for (size_t at = column; at < self->answers.count; at += columns)
            denials &= self->answers.items[at].denials;
        if (denials)
            fault = hl_format("%s of the column %s leave out %s in the file group %s", index, name,
                              probes[__builtin_ctz(denials)], slice->file_id);
    }
    hl_intern_free(&self->keys);
    hl_vec_free(&self->answers);
    return fault;
}

hl_status hl_verify_statistics(hl_metadata_audit *audit, const hl_file_slice *slice, const hl_field *stored,
                               const hl_summary *summaries, char **out, hl_error *err)
{
    const hl_table *table = audit->checkup->table;
    hearing self = {stored, summaries};
    hl_status status = HL_OK;
    if (audit->column_stats.count && hl_stats_cover_slice(table, slice)) {
        if (slice->base.name)
            ask(&self, slice->partition, slice->base.name, HL_STATS_OF_BASE_FILE);
        for (size_t i = 0; i < slice->logs.count; i++)
            ask(&self, slice->partition, slice->logs.items[i].name, HL_STATS_OF_LOG);
        status = hl_stats_index_find(audit->store, &audit->column_stats, &self.keys, hear, &self, err);
        *out = find_fault(&self, table, HL_COLUMN_STATS_INDEX, slice);
    }
    if (status == HL_OK && !*out && audit->partition_stats.count) {
        ask(&self, slice->partition, NULL, HL_STATS_OF_PARTITION);
        status = hl_stats_index_find(audit->store, &audit->partition_stats, &self.keys, hear, &self, err);
        *out = find_fault(&self, table, HL_PARTITION_STATS_INDEX, slice);
    }
    return status;
}
