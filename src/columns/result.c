#include "columns/result.h"

#include "columns/batch_stream.h"

hl_result hl_result_make(const hl_result_column *columns, size_t count)
{
    hl_result result = {.schema = hl_schema_make()};
    for (size_t i = 0; i < count; i++)
        hl_field_add(&result.schema, hl_field_make(columns[i].name, columns[i].type));
    result.rows = hl_column_make(&result.schema);
    return result;
}

static hl_column *next_cell(hl_result *result)
{
    hl_column *column = &result->rows.children[result->next_column++];
    if (result->next_column == result->rows.child_count) {
        result->next_column = 0;
        result->rows.length++;
    }
    return column;
}

void hl_result_add_text(hl_result *result, const char *text)
{
    hl_column *column = next_cell(result);
    HL_ASSERT(column->type == HL_TYPE_STRING);
    if (text)
        hl_column_append_view(column, hl_view_of(text));
    else
        hl_column_append_null(column);
}

void hl_result_add_long(hl_result *result, int64_t value)
{
    hl_column *column = next_cell(result);
    HL_ASSERT(column->type == HL_TYPE_LONG || column->type == HL_TYPE_TIMESTAMP);
    hl_column_append_int64(column, value);
}

void hl_result_add_double(hl_result *result, double value)
{
    hl_column *column = next_cell(result);
    HL_ASSERT(column->type == HL_TYPE_DOUBLE);
    hl_column_append_double(column, value);
}

void hl_result_add_boolean(hl_result *result, bool value)
{
    hl_column *column = next_cell(result);
    HL_ASSERT(column->type == HL_TYPE_BOOLEAN);
    hl_column_append_boolean(column, value);
}

void hl_result_add_null(hl_result *result)
{
    hl_column_append_null(next_cell(result));
}

static hl_status hand_over(void *context, hl_batch *out, hl_error *err)
{
    (void)err;
    hl_batch *rows = context;
    *out = *rows;
    *rows = (hl_batch){0};
    return HL_OK;
}

static void free_rows(void *context)
{
    hl_column_free(context);
    free(context);
}

void hl_result_export(hl_result *result, struct ArrowArrayStream *out)
{
    HL_ASSERT(result->next_column == 0);
    hl_batch *rows = hl_new(hl_batch);
    *rows = result->rows;
    result->rows = (hl_batch){0};
    hl_stream_export(&result->schema, (hl_batch_source){rows, hand_over, free_rows}, out);
    hl_result_free(result);
}

void hl_result_free(hl_result *result)
{
    hl_field_free(&result->schema);
    hl_column_free(&result->rows);
    result->next_column = 0;
}
