#ifndef HL_COLUMNS_FIELD_H
#define HL_COLUMNS_FIELD_H

#include "base/buf.h"

/* Limits on any schema, wherever it comes from. They bound every recursion over fields and columns. */
enum {
    HL_MAX_NESTING = 64,
    HL_MAX_FIELDS = 10000,
    HL_MAX_DECIMAL_PRECISION = 38,
};

typedef enum hl_type {
    HL_TYPE_BOOLEAN,
    HL_TYPE_INT,
    HL_TYPE_LONG,
    HL_TYPE_FLOAT,
    HL_TYPE_DOUBLE,
    HL_TYPE_DECIMAL,       /* The unscaled value, in 128 bits. */
    HL_TYPE_DATE,          /* Days since 1970, in 32 bits. */
    HL_TYPE_TIMESTAMP,     /* Microseconds since 1970 in UTC. */
    HL_TYPE_TIMESTAMP_NTZ, /* The same without a zone. */
    HL_TYPE_STRING,        /* UTF-8. */
    HL_TYPE_BINARY,
    HL_TYPE_STRUCT,
    HL_TYPE_ARRAY, /* One child, the element. */
    HL_TYPE_MAP,   /* As in Arrow: one child, a struct of key and value. */
} hl_type;

/* A named type. It owns its name and children. A schema is a struct field whose children are the columns. */
typedef struct hl_field {
    char *name;
    hl_type type;
    bool nullable;
    int precision; /* Of decimals. */
    int scale;
    bool is_integer; /* A decimal that stands in for an integer too wide for a long, and prints as one. */
    struct hl_field *children;
    size_t child_count;
} hl_field;

/* Nullable, without children. Copies `name`. */
hl_field hl_field_make(const char *name, hl_type type);
hl_field hl_schema_make(void);

/* These take their field arguments, and give them the names that Arrow expects. */
hl_field hl_field_make_array(const char *name, hl_field element);
hl_field hl_field_make_map(const char *name, hl_field key, hl_field value);

/* Takes `child`. Earlier pointers to the parent's children go stale. */
void hl_field_add(hl_field *parent, hl_field child);
void hl_field_rename(hl_field *field, const char *name);
hl_field hl_field_copy(const hl_field *field);

/* Leaves it zeroed, which is safe to free again. */
void hl_field_free(hl_field *field);

/* The position of the child with exactly this name, or -1. */
ptrdiff_t hl_field_index(const hl_field *parent, const char *name);

/* The child with exactly this name, or NULL. */
const hl_field *hl_field_child(const hl_field *parent, const char *name);

/* The same types, and the same children by name and position. Ignores nullability, and the two fields' own names. */
bool hl_field_same_type(const hl_field *a, const hl_field *b);

/* As Spark DDL spells it: `decimal(10,2)`, `array<struct<a:int>>`. */
void hl_field_print_type(const hl_field *field, hl_buf *out);

/* `id string, ts long`, with backticks where a name needs them. */
void hl_schema_print(const hl_field *schema, hl_buf *out);

/* `id, ts`, for messages that list the fields there are. */
void hl_schema_print_names(const hl_field *schema, hl_buf *out);

/* Bytes per value; 0 for booleans, which take a bit, and for types of no fixed size. */
static inline size_t hl_type_width(hl_type type)
{
    switch (type) {
    case HL_TYPE_INT:
    case HL_TYPE_FLOAT:
    case HL_TYPE_DATE:
        return 4;
    case HL_TYPE_LONG:
    case HL_TYPE_DOUBLE:
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        return 8;
    case HL_TYPE_DECIMAL:
        return 16;
    default:
        return 0;
    }
}

static inline bool hl_type_is_bytes(hl_type type)
{
    return type == HL_TYPE_STRING || type == HL_TYPE_BINARY;
}

static inline bool hl_type_is_repeated(hl_type type)
{
    return type == HL_TYPE_ARRAY || type == HL_TYPE_MAP;
}

static inline bool hl_type_is_nested(hl_type type)
{
    return type == HL_TYPE_STRUCT || hl_type_is_repeated(type);
}

const char *hl_type_name(hl_type type);

#endif
