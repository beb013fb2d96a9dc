#ifndef HL_FORMAT_AVRO_TYPE_H
#define HL_FORMAT_AVRO_TYPE_H

/* A parsed Avro schema, which every Avro codec works from. */

#include <jansson.h>

#include "base/cursor.h"
#include "columns/column.h"

typedef enum hl_avro_kind {
    HL_AVRO_NULL,
    HL_AVRO_BOOLEAN,
    HL_AVRO_INT,
    HL_AVRO_LONG,
    HL_AVRO_FLOAT,
    HL_AVRO_DOUBLE,
    HL_AVRO_BYTES,
    HL_AVRO_STRING, /* The last primitive. */
    HL_AVRO_RECORD,
    HL_AVRO_ENUM,
    HL_AVRO_FIXED,
    HL_AVRO_ARRAY,
    HL_AVRO_MAP,
    HL_AVRO_UNION,
} hl_avro_kind;

typedef struct hl_avro_type hl_avro_type;

typedef HL_VEC(const hl_avro_type *) hl_avro_types;

typedef struct hl_avro_member {
    const hl_avro_type *type;
    const char *name;            /* Of a record's field. */
    const json_t *default_value; /* NULL if there is none. */
    const json_t *aliases;       /* The same. */
} hl_avro_member;

/* A named type is shared by all who refer to it. There are no cycles. */
struct hl_avro_type {
    hl_avro_kind kind;
    hl_type column_type; /* What Spark reads it as. A union of several types is a struct of member0, member1, ... */
    const char *logical; /* Its logicalType, understood or not, or NULL. */
    const char *connect_name; /* What Kafka Connect calls it, or NULL. */
    bool is_millis;           /* Of a timestamp. */
    int precision, scale;     /* Of a decimal. The precision may be more than a column can hold. */
    hl_int128 limit;          /* Of a decimal that a column can hold: the least number with too many digits. */
    size_t size;              /* Of a fixed. */
    const json_t *symbols;    /* Of an enum: an array of strings. */
    hl_avro_member *members;  /* A record's fields, a union's branches, or the one item of an array or map. */
    size_t member_count;
    ptrdiff_t null_branch; /* Of a union, or -1. */
    bool is_wide;          /* Of a union: it is read as a struct with a member for each branch but null. */
    bool takes_no_bytes;
    size_t field_count; /* With every reference written out, so it bounds any walk over the type. */
    size_t depth;
};

/* Owns everything that `root` leads to. A zeroed one is safe to free. */
typedef struct hl_avro_schema {
    const hl_avro_type *root;
    json_t *json;
    HL_VEC(hl_avro_type *) types;
} hl_avro_schema;

/* HL_BAD_INPUT if it is no schema; HL_UNSUPPORTED if it is recursive or past the limits. Free `out` either way. */
HL_MUST_USE hl_status hl_avro_schema_load(hl_view json, hl_avro_schema *out, hl_error *err);

/* The same, for a schema that must describe rows. */
HL_MUST_USE hl_status hl_avro_schema_load_record(hl_view json, hl_avro_schema *out, hl_error *err);
void hl_avro_schema_free(hl_avro_schema *schema);

const char *hl_avro_kind_name(hl_avro_kind kind);

/* The column that values of `type` become. The caller owns *out, which is zeroed on failure. */
HL_MUST_USE hl_status hl_avro_type_to_field(const hl_avro_type *type, const char *name, hl_field *out, hl_error *err);

/* Appends the field's default as a bare value; false if it has none that fits its type. */
bool hl_avro_default_encode(const hl_avro_member *field, hl_buf *out);

/* Passes over one value. */
void hl_avro_skip(hl_cursor *in, const hl_avro_type *type);

/* T, of a union of null and T either way round; any other type is returned as it is. */
static inline const hl_avro_type *hl_avro_without_null(const hl_avro_type *type)
{
    bool is_optional = type->kind == HL_AVRO_UNION && type->member_count == 2 && type->null_branch >= 0;
    return is_optional ? type->members[1 - type->null_branch].type : type;
}

#endif
