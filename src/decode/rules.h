#ifndef HL_DECODE_RULES_H
#define HL_DECODE_RULES_H

/* The input options, checked and compiled. They do not change once made, so any thread may read them. */

#include "base/text.h"
#include "base/time_pattern.h"
#include "columns/field.h"
#include "decode/members.h"
#include "decode/registry.h"
#include "hoodlet/options.h"

/* How records that come as bytes are parsed. */
typedef enum hl_message_format {
    HL_FORMAT_JSON,
    HL_FORMAT_DELIMITED,
    HL_FORMAT_TEXT,
    HL_FORMAT_AVRO,
    HL_FORMAT_DEBEZIUM,
} hl_message_format;

typedef enum hl_decimal_handling {
    HL_DECIMALS_UNKNOWN,
    HL_DECIMALS_PRECISE, /* Base64. */
    HL_DECIMALS_STRING,
} hl_decimal_handling;

typedef struct hl_input_rules {
    hl_message_format format;
    hl_buf delimiter;
    hl_field layout;       /* The fields of delimited or raw text, in order. Zeroed if the options do not name them. */
    hl_avro_schema avro;   /* Zeroed unless the format is Avro and `--schema` is too. */
    hl_registry *registry; /* May be NULL. */
    hl_decimal_handling decimal_handling;
    bool refuses_unavailable; /* The table would store Debezium's placeholder as a value. */
    bool reads_kafka_keys;    /* In place of values. */
    hl_zone *zone;
    hl_time_pattern *timestamp_pattern; /* NULL if none was declared. */
    hl_time_pattern *date_pattern;
    int epoch_scale; /* A number in a timestamp column times 10 to this power is microseconds. */
    bool has_epoch_unit;
    bool has_decimal_comma;
    bool is_lenient;
    bool evolves;
    bool renames_fields;
    bool reads_only_keys;        /* For deletes: nothing but the key and the partition is looked at. */
    bool heeds_unlisted_deletes; /* `_hoodie_is_deleted` counts even if the schema lacks it. */
    hl_names key_paths;
    hl_names partition_paths;
    hl_names ordering_paths;
} hl_input_rules;

/* On failure too, the caller frees `out`. */
HL_MUST_USE hl_status hl_input_rules_init(const hl_options *options, hl_input_rules *out, hl_error *err);
void hl_input_rules_free(hl_input_rules *rules);

typedef enum hl_role {
    HL_ROLE_KEY = 1,
    HL_ROLE_PARTITION = 2,
    HL_ROLE_ORDERING = 4,
} hl_role;

/* The roles, as bits, of the field at a dotted path and of the fields inside it. */
unsigned hl_input_rules_roles(const hl_input_rules *rules, const char *path);

/* Appends `name` with each character that Avro forbids as _x, _u or _U and its code in hex. The result depends on
 * nothing but the name itself. */
void hl_respell_name(hl_view name, hl_buf *out);

/* Appends the name for a new column: respelt with `--rename-fields`, and otherwise as it is. */
void hl_input_rules_column_name(const hl_input_rules *rules, hl_view name, hl_buf *out);

/* The member of `columns` that a field of the input goes to, or 0. Replaces `column_name` by that column's name. */
uint32_t hl_input_rules_find_column(const hl_input_rules *rules, const hl_members *columns, hl_view name,
                                    hl_buf *column_name);

/* Rows that were exported from a table carry these. The writer makes them anew, so they never join a schema. */
bool hl_is_meta_column_name(const char *name);

/* `address.city`; the caller owns it. `parent` is empty at the top. */
char *hl_dotted_name(const char *parent, const char *name);

#endif
