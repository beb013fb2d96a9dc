#include "read/key_lookup.h"

#include "format/bloom.h"
#include "table/schema.h"

typedef struct bounds {
    hl_buf min;
    hl_buf max;
} bounds;

static bool read_bounds(const hl_parquet_reader *base, const char *column, bounds *out)
{
    return hl_parquet_reader_text_bounds(base, 0, column, &out->min, &out->max);
}

static void free_bounds(bounds *self)
{
    hl_buf_free(&self->min);
    hl_buf_free(&self->max);
}

/* A key generator may spell a field otherwise, as `id:7`, so the file's own statistics must bear the settings out. */
static bool is_record_key(const hl_table_config *config, const hl_parquet_reader *base, const bounds *keys,
                          const char *column)
{
    if (strcmp(column, hl_meta_names[HL_META_RECORD_KEY]) == 0)
        return true;
    if (config->key_fields.count != 1 || strcmp(column, config->key_fields.items[0]) != 0)
        return false;
    bounds values = {0};
    bool is_same = read_bounds(base, column, &values) &&
                   hl_view_equal(hl_buf_view(&values.min), hl_buf_view(&keys->min)) &&
                   hl_view_equal(hl_buf_view(&values.max), hl_buf_view(&keys->max));
    free_bounds(&values);
    return is_same;
}

static bool may_hold(const hl_parquet_reader *base, hl_view key)
{
    return hl_bloom_may_hold(hl_parquet_reader_footer(base, HL_BLOOM_FILTER_KEY),
                             hl_parquet_reader_footer(base, HL_BLOOM_TYPE_KEY), key);
}

static hl_key_lookup look_up(const hl_predicate *predicate, const hl_parquet_reader *base, const bounds *keys)
{
    /* A filter that lacks keys which the file is known to have was never filled. */
    hl_key_lookup lookup = {.count = predicate->value_count,
                            .misses_base =
                                may_hold(base, hl_buf_view(&keys->min)) && may_hold(base, hl_buf_view(&keys->max))};
    for (size_t i = 0; i < lookup.count; i++) {
        lookup.hashes[i] = hl_key_hash_of(predicate->values[i].bytes);
        lookup.misses_base &= !may_hold(base, predicate->values[i].bytes);
    }
    return lookup;
}

hl_key_lookup hl_key_lookup_plan(const hl_merge_request *request, const hl_parquet_reader *base)
{
    const hl_table_config *config = &request->table->config;
    hl_key_lookup lookup = {0};
    bounds keys = {0};
    bool is_possible = request->predicate_count && config->has_meta_values && hl_parquet_reader_groups(base) &&
                       read_bounds(base, hl_meta_names[HL_META_RECORD_KEY], &keys);
    for (size_t i = 0; is_possible && !lookup.count && i < request->predicate_count; i++) {
        const hl_predicate *each = &request->predicates[i];
        if (each->comparison == HL_EQUAL && each->value_count && each->value_count <= HL_MAX_LOOKUP_KEYS &&
            each->values[0].type == HL_TYPE_STRING && is_record_key(config, base, &keys, each->column))
            lookup = look_up(each, base, &keys);
    }
    free_bounds(&keys);
    return lookup;
}
