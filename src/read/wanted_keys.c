#include "read/wanted_keys.h"

#include "columns/value_text.h"
#include "table/schema.h"

/* Lists for several fields multiply. */
enum {
    MAX_KEYS = 1 << 16
};

/* Other types, and the empty string, are spelt differently by different releases, or were before a promotion. */
static bool is_spelt_one_way(const hl_scalar *value)
{
    return value->type == HL_TYPE_INT || value->type == HL_TYPE_LONG ||
           (value->type == HL_TYPE_STRING && value->bytes.size);
}

static const hl_predicate *find_equality(const char *column, const hl_predicate *predicates, size_t count)
{
    for (const hl_predicate *each = predicates; count && each != predicates + count; each++) {
        bool fits = each->comparison == HL_EQUAL && each->value_count && strcmp(each->column, column) == 0;
        for (size_t i = 0; fits && i < each->value_count; i++)
            fits = is_spelt_one_way(&each->values[i]);
        if (fits)
            return each;
    }
    return NULL;
}

static void append_bare(const hl_predicate *equality, hl_column *out)
{
    for (size_t i = 0; i < equality->value_count; i++) {
        hl_print_as_java(&equality->values[i], &out->values);
        hl_column_end_bytes(out);
    }
}

static void append_named(const hl_predicate *const *equalities, size_t fields, size_t combinations, hl_column *out)
{
    for (size_t combination = 0; combination < combinations; combination++) {
        for (size_t i = 0, rest = combination; i < fields; rest /= equalities[i++]->value_count) {
            hl_buf_printf(&out->values, "%s%s:", i ? "," : "", equalities[i]->column);
            hl_print_as_java(&equalities[i]->values[rest % equalities[i]->value_count], &out->values);
        }
        hl_column_end_bytes(out);
    }
}

void hl_wanted_keys(const hl_table_config *config, const hl_predicate *predicates, size_t count, hl_column *out)
{
    const hl_predicate *stored = find_equality(hl_meta_names[HL_META_RECORD_KEY], predicates, count);
    if (stored) {
        append_bare(stored, out);
        return;
    }
    const size_t fields = config->key_generator == HL_KEYS_UNKNOWN ? 0 : config->key_fields.count;
    HL_VEC(const hl_predicate *) equalities = {0};
    size_t combinations = fields ? 1 : 0;
    for (size_t i = 0; combinations && i < fields; i++) {
        const hl_predicate *equality = find_equality(config->key_fields.items[i], predicates, count);
        hl_vec_push(&equalities, equality);
        combinations =
            equality && equality->value_count <= MAX_KEYS / combinations ? combinations * equality->value_count : 0;
    }
    if (combinations && fields == 1)
        append_bare(equalities.items[0], out);
    /* Whether the complex generator names a lone field depends on the release that wrote the row. */
    if (fields > 1 || config->key_generator != HL_KEYS_SIMPLE)
        append_named(equalities.items, fields, combinations, out);
    hl_vec_free(&equalities);
}
