#include "sql/transform/source.h"

#include <strings.h>

#include "sql/engine_internal.h"
#include "sql/to_vector.h"

typedef enum hidden_column {
    KAFKA_KEY,
    KAFKA_TOPIC,
    KAFKA_PARTITION,
    KAFKA_OFFSET,
    KAFKA_TIMESTAMP,
    ORIGIN,
} hidden_column;

static const hl_field hidden_fields[] = {
    [KAFKA_KEY] = {"_kafka_key", HL_TYPE_STRING},
    [KAFKA_TOPIC] = {"_kafka_topic", HL_TYPE_STRING},
    [KAFKA_PARTITION] = {"_kafka_partition", HL_TYPE_INT},
    [KAFKA_OFFSET] = {"_kafka_offset", HL_TYPE_LONG},
    [KAFKA_TIMESTAMP] = {"_kafka_timestamp", HL_TYPE_TIMESTAMP},
    [ORIGIN] = {HL_ORIGIN_COLUMN, HL_TYPE_INT},
};

typedef struct loan {
    const hl_transform_input *input;
    size_t start, end;
} loan;

static _Thread_local loan lent;

typedef struct wanted_column {
    const hl_field *field;
    hl_column made; /* Of a hidden one, for the chunk in hand. */
} wanted_column;

/* One run of the function. A statement may have several. */
typedef struct scan {
    const hl_field *schema;
    loan left;
    HL_VEC(wanted_column) columns;
} scan;

void hl_source_lend(const hl_transform_input *input, size_t start, size_t end)
{
    lent = (loan){input, start, end};
}

ptrdiff_t hl_source_field_index(const hl_field *schema, const char *name)
{
    for (size_t i = 0; i < schema->child_count; i++)
        if (strcasecmp(schema->children[i].name, name) == 0)
            return (ptrdiff_t)i;
    return -1;
}

/* NULL past the last. */
static const hl_field *field_at(const hl_field *schema, size_t index)
{
    if (index < schema->child_count)
        return &schema->children[index];
    index -= schema->child_count;
    for (size_t i = 0; i < HL_COUNT(hidden_fields); i++)
        if ((i == ORIGIN || hl_source_field_index(schema, hidden_fields[i].name) < 0) && index-- == 0)
            return &hidden_fields[i];
    return NULL;
}

void hl_source_list_hidden(const hl_field *schema, hl_names *out)
{
    for (size_t i = schema->child_count; field_at(schema, i); i++)
        hl_names_add(out, field_at(schema, i)->name);
}

static void bind_columns(duck_bind_info *info)
{
    const hl_field *schema = hl_duck.bind_get_extra_info(info);
    const hl_field *field;
    for (size_t i = 0; (field = field_at(schema, i)); i++) {
        duck_type *type = hl_duck_type_of(field);
        hl_duck.bind_add_result_column(info, field->name, type);
        hl_duck.destroy_logical_type(&type);
    }
    /* A join hashes its smaller side anew for every batch. */
    hl_duck.bind_set_cardinality(info, DUCK_CHUNK_ROWS, false);
}

static void free_scan(void *data)
{
    scan *self = data;
    for (size_t i = 0; i < self->columns.count; i++)
        hl_column_free(&self->columns.items[i].made);
    hl_vec_free(&self->columns);
    free(self);
}

static void start_scan(duck_init_info *info)
{
    scan *self = hl_new(scan);
    *self = (scan){.schema = hl_duck.init_get_extra_info(info), .left = lent};
    for (size_t i = 0, count = hl_duck.init_get_column_count(info); i < count; i++) {
        uint64_t index = hl_duck.init_get_column_index(info, i);
        wanted_column column = {field_at(self->schema, index)};
        HL_ASSERT(column.field);
        if (index >= self->schema->child_count)
            column.made = hl_column_make(column.field);
        hl_vec_push(&self->columns, column);
    }
    hl_duck.init_set_init_data(info, self, free_scan);
}

static void append_kafka_value(hidden_column kind, hl_kafka_columns message, hl_column *out)
{
    if (kind == KAFKA_KEY && message.key.data)
        hl_column_append_view(out, message.key);
    else if (kind == KAFKA_TOPIC && message.topic)
        hl_column_append_view(out, hl_view_of(message.topic));
    else if (kind == KAFKA_PARTITION)
        hl_column_append_int32(out, message.partition);
    else if (kind == KAFKA_OFFSET)
        hl_column_append_int64(out, message.offset);
    else if (kind == KAFKA_TIMESTAMP && message.timestamp_ms >= 0 && message.timestamp_ms < INT64_MAX / 1000)
        hl_column_append_int64(out, message.timestamp_ms * 1000);
    else
        hl_column_append_null(out);
}

static hl_status fill_hidden(duck_vector *vector, wanted_column *column, const loan *rows, size_t count, hl_error *err)
{
    hidden_column kind = (hidden_column)(column->field - hidden_fields);
    if (kind == ORIGIN) {
        int32_t *origins = hl_duck.vector_get_data(vector);
        for (size_t i = 0; i < count; i++)
            origins[i] = (int32_t)(rows->start + i);
        return HL_OK;
    }
    const hl_transform_input *input = rows->input;
    hl_column_truncate(&column->made, 0);
    if (!input->describe)
        hl_column_append_nulls(&column->made, count);
    for (size_t i = 0; input->describe && i < count; i++)
        append_kafka_value(kind, input->describe(input->context, rows->start + i), &column->made);
    return hl_vector_fill(vector, &column->made, column->field, 0, count, err);
}

static void read_chunk(duck_call_info *info, duck_chunk *chunk)
{
    scan *self = hl_duck.function_get_init_data(info);
    loan *left = &self->left;
    size_t count = HL_MIN(left->end - left->start, (size_t)DUCK_CHUNK_ROWS);
    for (size_t i = 0; count && i < self->columns.count; i++) {
        wanted_column *column = &self->columns.items[i];
        duck_vector *vector = hl_duck.data_chunk_get_vector(chunk, i);
        ptrdiff_t index = hl_field_index(self->schema, column->field->name);
        hl_error err;
        hl_status status = index < 0 ? fill_hidden(vector, column, left, count, &err)
                                     : hl_vector_fill(vector, &left->input->rows->children[index], column->field,
                                                      left->start, count, &err);
        if (status != HL_OK) {
            hl_duck.function_set_error(info, err.message);
            return;
        }
    }
    left->start += count;
    hl_duck.data_chunk_set_size(chunk, count);
}

hl_status hl_source_register(hl_engine *engine, const hl_field *schema, hl_error *err)
{
    duck_table_function *function = hl_duck.create_table_function();
    hl_duck.table_function_set_name(function, "_hoodlet_source");
    hl_duck.table_function_set_extra_info(function, (void *)schema, NULL);
    hl_duck.table_function_set_bind(function, bind_columns);
    hl_duck.table_function_set_init(function, start_scan);
    hl_duck.table_function_set_function(function, read_chunk);
    hl_duck.table_function_supports_projection_pushdown(function, true);
    duck_state state = hl_duck.register_table_function(engine->connection, function);
    hl_duck.destroy_table_function(&function);
    HL_ASSERT(state == DUCK_SUCCESS);
    return hl_engine_run(engine, "CREATE VIEW " HL_SOURCE_NAME " AS FROM _hoodlet_source()", err);
}
