#include "columns/arrow.h"

#include "base/text.h"

static char *format_of(const hl_field *field)
{
    static const char *const formats[] = {
        [HL_TYPE_BOOLEAN] = "b",
        [HL_TYPE_INT] = "i",
        [HL_TYPE_LONG] = "l",
        [HL_TYPE_FLOAT] = "f",
        [HL_TYPE_DOUBLE] = "g",
        [HL_TYPE_DATE] = "tdD",
        [HL_TYPE_TIMESTAMP] = "tsu:UTC",
        [HL_TYPE_TIMESTAMP_NTZ] = "tsu:",
        [HL_TYPE_STRING] = "u",
        [HL_TYPE_BINARY] = "z",
        [HL_TYPE_STRUCT] = "+s",
        [HL_TYPE_ARRAY] = "+l",
        [HL_TYPE_MAP] = "+m",
    };
    if (field->type == HL_TYPE_DECIMAL)
        return hl_format("d:%d,%d", field->precision, field->scale);
    return hl_text_copy(formats[field->type]);
}

static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
        free(schema->children[i]);
    }
    free(schema->children);
    free((char *)schema->format);
    free((char *)schema->name);
    schema->release = NULL;
}

void hl_field_export(const hl_field *field, struct ArrowSchema *out)
{
    *out = (struct ArrowSchema){
        .format = format_of(field),
        .name = hl_text_copy(field->name),
        .flags = field->nullable ? ARROW_FLAG_NULLABLE : 0,
        .n_children = (int64_t)field->child_count,
        .children = field->child_count ? hl_alloc(field->child_count, sizeof(struct ArrowSchema *)) : NULL,
        .release = release_schema,
    };
    for (size_t i = 0; i < field->child_count; i++) {
        out->children[i] = hl_new(struct ArrowSchema);
        hl_field_export(&field->children[i], out->children[i]);
    }
}

/* What an exported array owns. Its children own themselves, since a consumer may move them out. */
typedef struct exported {
    hl_column column;
    const void *buffers[3];
} exported;

static void release_array(struct ArrowArray *array)
{
    for (int64_t i = 0; i < array->n_children; i++) {
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
        free(array->children[i]);
    }
    free(array->children);
    exported *owner = array->private_data;
    hl_column_free(&owner->column);
    free(owner);
    array->release = NULL;
}

void hl_column_export(hl_column *column, struct ArrowArray *out)
{
    exported *owner = hl_new(exported);
    owner->column = *column;
    int64_t buffer_count = 0;
    owner->buffers[buffer_count++] = column->null_count ? column->validity.data : NULL;
    if (hl_type_is_bytes(column->type) || hl_type_is_repeated(column->type))
        owner->buffers[buffer_count++] = column->offsets.data;
    if (!hl_type_is_nested(column->type))
        owner->buffers[buffer_count++] = column->values.data;

    *out = (struct ArrowArray){
        .length = (int64_t)column->length,
        .null_count = (int64_t)column->null_count,
        .n_buffers = buffer_count,
        .n_children = (int64_t)column->child_count,
        .buffers = owner->buffers,
        .children = column->child_count ? hl_alloc(column->child_count, sizeof(struct ArrowArray *)) : NULL,
        .release = release_array,
        .private_data = owner,
    };
    for (size_t i = 0; i < column->child_count; i++) {
        out->children[i] = hl_new(struct ArrowArray);
        hl_column_export(&column->children[i], out->children[i]);
    }
    *column = (hl_column){0};
}
