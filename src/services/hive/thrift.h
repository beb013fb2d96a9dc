#ifndef HL_SERVICES_HIVE_THRIFT_H
#define HL_SERVICES_HIVE_THRIFT_H

/* Thrift's binary protocol, as a tree. A tree keeps the fields that we do not know, so a table that is read, changed
 * and sent back loses nothing. */

#include "base/buf.h"

/* Limits on one message. */
enum {
    HL_THRIFT_MAX_BYTES = 64 << 20,
    HL_THRIFT_MAX_VALUES = 1000000,
    HL_THRIFT_MAX_DEPTH = 32,
};

typedef enum hl_thrift_type {
    HL_THRIFT_STOP = 0,
    HL_THRIFT_BOOL = 2,
    HL_THRIFT_BYTE = 3,
    HL_THRIFT_DOUBLE = 4,
    HL_THRIFT_I16 = 6,
    HL_THRIFT_I32 = 8,
    HL_THRIFT_I64 = 10,
    HL_THRIFT_STRING = 11,
    HL_THRIFT_STRUCT = 12,
    HL_THRIFT_MAP = 13,
    HL_THRIFT_SET = 14,
    HL_THRIFT_LIST = 15,
} hl_thrift_type;

/* It owns its text and items. A zeroed one is safe to free. */
typedef struct hl_thrift {
    uint8_t type;
    uint8_t key_type; /* Of a map. */
    uint8_t item_type;
    int16_t id;                     /* As a field of a struct. */
    uint64_t number;                /* The bits of a scalar; the size of a string. */
    char *text;                     /* Terminated. */
    HL_VEC(struct hl_thrift) items; /* Of a map, keys and values in turn. */
} hl_thrift;

hl_thrift hl_thrift_number(hl_thrift_type type, uint64_t number);
hl_thrift hl_thrift_string(const char *text);
hl_thrift hl_thrift_struct(void);
hl_thrift hl_thrift_list(hl_thrift_type item_type);
hl_thrift hl_thrift_copy(const hl_thrift *value);
void hl_thrift_free(hl_thrift *value);

/* Takes `value`, and replaces any field of that number. Earlier pointers to the struct's fields go stale. */
void hl_thrift_set(hl_thrift *record, int id, hl_thrift value);
void hl_thrift_set_text(hl_thrift *record, int id, const char *text);

/* The field, which is made empty first unless it is there with this type. A new map is one of strings. */
hl_thrift *hl_thrift_edit(hl_thrift *record, int id, hl_thrift_type type);

/* These two never give NULL: whatever is absent, or is of another type, reads as empty, with the type STOP. */
const hl_thrift *hl_thrift_get(const hl_thrift *record, int id, hl_thrift_type type);
const char *hl_thrift_text(const hl_thrift *record, int id);

/* For maps of strings. NULL stands for a key that is absent. Setting tells whether anything changed. */
const char *hl_thrift_map_get(const hl_thrift *map, const char *key);
bool hl_thrift_map_set(hl_thrift *map, const char *key, const char *value);

typedef enum hl_thrift_message_kind {
    HL_THRIFT_CALL = 1,
    HL_THRIFT_REPLY = 2,
    HL_THRIFT_EXCEPTION = 3,
} hl_thrift_message_kind;

void hl_thrift_write(hl_thrift_message_kind kind, const char *method, const hl_thrift *body, hl_buf *out);

/* A message does not say how long it is, so its reader pulls what it needs. */
typedef struct hl_thrift_source {
    /* Gives all `size` bytes, or fails. */
    hl_status (*read)(void *context, void *out, size_t size, hl_error *err);
    void *context;
} hl_thrift_source;

/* The answer to a call of `method`: its result struct or, with *is_exception, the server's own complaint. HL_CORRUPT
 * for anything else, and past the limits. The caller frees *out, on failure too. */
HL_MUST_USE hl_status hl_thrift_read_reply(hl_thrift_source source, const char *method, hl_thrift *out,
                                           bool *is_exception, hl_error *err);

#endif
