#include "columns/arrow_layout.h"

#include "base/text.h"

/* A format that ends in a colon is followed by arguments. */
static const struct {
    const char *format;
    hl_arrow_layout layout;
} known_formats[] = {
    {"u", {HL_TYPE_STRING, HL_ARROW_OFFSETS, 4}},
    {"l", {HL_TYPE_LONG, HL_ARROW_NUMBERS, 8}},
    {"g", {HL_TYPE_DOUBLE, HL_ARROW_NUMBERS, 8}},
    {"i", {HL_TYPE_INT, HL_ARROW_NUMBERS, 4}},
    {"f", {HL_TYPE_FLOAT, HL_ARROW_NUMBERS, 4}},
    {"b", {HL_TYPE_BOOLEAN, HL_ARROW_BITS}},
    {"n", {HL_TYPE_STRING, HL_ARROW_NULLS}},
    {"c", {HL_TYPE_INT, HL_ARROW_NUMBERS, 1}},
    {"s", {HL_TYPE_INT, HL_ARROW_NUMBERS, 2}},
    {"C", {HL_TYPE_INT, HL_ARROW_NUMBERS, 1, .is_unsigned = true}},
    {"S", {HL_TYPE_INT, HL_ARROW_NUMBERS, 2, .is_unsigned = true}},
    {"I", {HL_TYPE_LONG, HL_ARROW_NUMBERS, 4, .is_unsigned = true}},
    {"L", {HL_TYPE_DECIMAL, HL_ARROW_NUMBERS, 8, .is_unsigned = true, .precision = 20}},
    {"d:", {HL_TYPE_DECIMAL, HL_ARROW_NUMBERS, 16}},
    {"tdD", {HL_TYPE_DATE, HL_ARROW_NUMBERS, 4}},
    {"tdm", {HL_TYPE_DATE, HL_ARROW_NUMBERS, 8, .divisor = 86400000}},
    {"tss:", {HL_TYPE_TIMESTAMP, HL_ARROW_NUMBERS, 8, .multiplier = 1000000}},
    {"tsm:", {HL_TYPE_TIMESTAMP, HL_ARROW_NUMBERS, 8, .multiplier = 1000}},
    {"tsu:", {HL_TYPE_TIMESTAMP, HL_ARROW_NUMBERS, 8}},
    {"tsn:", {HL_TYPE_TIMESTAMP, HL_ARROW_NUMBERS, 8, .divisor = 1000}},
    {"U", {HL_TYPE_STRING, HL_ARROW_OFFSETS, 8}},
    {"vu", {HL_TYPE_STRING, HL_ARROW_VIEWS}},
    {"z", {HL_TYPE_BINARY, HL_ARROW_OFFSETS, 4}},
    {"Z", {HL_TYPE_BINARY, HL_ARROW_OFFSETS, 8}},
    {"vz", {HL_TYPE_BINARY, HL_ARROW_VIEWS}},
    {"w:", {HL_TYPE_BINARY, HL_ARROW_FIXED_SIZE}},
    {"+s", {HL_TYPE_STRUCT, HL_ARROW_STRUCT}},
    {"+l", {HL_TYPE_ARRAY, HL_ARROW_OFFSETS, 4}},
    {"+L", {HL_TYPE_ARRAY, HL_ARROW_OFFSETS, 8}},
    {"+w:", {HL_TYPE_ARRAY, HL_ARROW_FIXED_SIZE}},
    {"+m", {HL_TYPE_MAP, HL_ARROW_OFFSETS, 4}},
};

/* "precision,scale" or "precision,scale,bits". */
static bool parse_decimal(const char *arguments, hl_arrow_layout *layout)
{
    char *end = NULL;
    long precision = strtol(arguments, &end, 10);
    long scale = *end == ',' ? strtol(end + 1, &end, 10) : -1;
    long bits = *end == ',' ? strtol(end + 1, &end, 10) : 128;
    layout->precision = (int)precision;
    layout->scale = (int)scale;
    layout->width = (size_t)bits / 8;
    return !*end && precision >= 1 && precision <= HL_MAX_DECIMAL_PRECISION && scale >= 0 && scale <= precision &&
           (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

static bool parse_arguments(const char *arguments, hl_arrow_layout *layout)
{
    if (layout->type == HL_TYPE_DECIMAL)
        return parse_decimal(arguments, layout);
    if (layout->type == HL_TYPE_TIMESTAMP) {
        layout->type = *arguments ? HL_TYPE_TIMESTAMP : HL_TYPE_TIMESTAMP_NTZ;
        return true;
    }
    int64_t size = -1;
    bool is_number = hl_parse_int64(hl_view_of(arguments), &size);
    layout->width = (size_t)size;
    return is_number && size >= 0 && size <= INT32_MAX;
}

static bool parse_format(const char *format, hl_arrow_layout *out)
{
    const char *colon = strchr(format, ':');
    hl_view head = colon ? hl_view_at(format, (size_t)(colon + 1 - format)) : hl_view_of(format);
    for (size_t i = 0; i < HL_COUNT(known_formats); i++) {
        if (hl_view_equal(head, hl_view_of(known_formats[i].format))) {
            *out = known_formats[i].layout;
            return !colon || parse_arguments(colon + 1, out);
        }
    }
    return false;
}

static const char *describe(const char *format)
{
    static const char *const kinds[][2] = {
        {"tt", "a time of day"}, {"tD", "a duration"},  {"ti", "an interval"},
        {"+u", "a union"},       {"e", "a half float"}, {"d:", "a decimal of this precision or scale"},
    };
    for (size_t i = 0; i < HL_COUNT(kinds); i++)
        if (hl_text_starts_with(format, kinds[i][0]))
            return kinds[i][1];
    return "its type";
}

hl_status hl_arrow_layout_of(const struct ArrowSchema *schema, hl_arrow_layout *out, hl_error *err)
{
    const char *name = hl_arrow_name(schema);
    if (!parse_format(schema->format, out))
        return hl_fail(err, HL_UNSUPPORTED, "field %s: %s (Arrow format '%s') is not supported", name,
                       describe(schema->format), schema->format);
    if ((out->type != HL_TYPE_STRUCT && schema->n_children != hl_type_is_repeated(out->type)) ||
        (out->type == HL_TYPE_MAP && schema->children[0]->n_children != 2) ||
        (schema->dictionary && out->shape != HL_ARROW_NUMBERS))
        return hl_fail(err, HL_BAD_INPUT, "field %s: its parts do not fit Arrow format '%s'", name, schema->format);
    return HL_OK;
}

/* Producers name these as they like; conversion between schemas matches them by name. */
static void name_inner_fields(hl_field *field)
{
    hl_field *inner = &field->children[0];
    hl_field_rename(inner, field->type == HL_TYPE_MAP ? "key_value" : "element");
    if (field->type == HL_TYPE_MAP) {
        hl_field_rename(&inner->children[0], "key");
        hl_field_rename(&inner->children[1], "value");
        inner->nullable = inner->children[0].nullable = false;
    }
}

static hl_status import_field(const struct ArrowSchema *schema, int depth, size_t *field_count, hl_field *out,
                              hl_error *err)
{
    const char *name = hl_arrow_name(schema);
    if (depth > HL_MAX_NESTING)
        return hl_fail(err, HL_UNSUPPORTED, "field %s is nested more than %d deep", name, HL_MAX_NESTING);
    if ((*field_count)++ > HL_MAX_FIELDS)
        return hl_fail(err, HL_UNSUPPORTED, "the schema has more than %d fields", HL_MAX_FIELDS);
    hl_arrow_layout layout;
    hl_status status = hl_arrow_layout_of(schema, &layout, err);
    if (status != HL_OK)
        return status;

    if (schema->dictionary) {
        struct ArrowSchema values = *schema->dictionary;
        values.name = name;
        values.flags = schema->flags;
        return import_field(&values, depth + 1, field_count, out, err);
    }
    *out = hl_field_make(name, layout.type);
    out->nullable = (schema->flags & ARROW_FLAG_NULLABLE) || layout.shape == HL_ARROW_NULLS;
    out->precision = layout.precision;
    out->scale = layout.scale;
    for (int64_t i = 0; status == HL_OK && i < schema->n_children; i++) {
        hl_field child = {0};
        status = import_field(schema->children[i], depth + 1, field_count, &child, err);
        hl_field_add(out, child);
    }
    if (status == HL_OK && hl_type_is_repeated(out->type))
        name_inner_fields(out);
    if (status != HL_OK && *name && schema->n_children && depth < 4)
        hl_error_add_context(err, "in %s", name);
    return status;
}

hl_status hl_field_import(const struct ArrowSchema *schema, hl_field *out, hl_error *err)
{
    size_t field_count = 0;
    *out = (hl_field){0};
    hl_status status = import_field(schema, 0, &field_count, out, err);
    if (status != HL_OK)
        hl_field_free(out);
    return status;
}
