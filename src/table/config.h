#ifndef HL_TABLE_CONFIG_H
#define HL_TABLE_CONFIG_H

/* What hoodie.properties says, the same for every table version. */

#include "base/properties.h"
#include "base/text.h"

typedef enum hl_key_generator {
    HL_KEYS_SIMPLE,
    HL_KEYS_COMPLEX,
    HL_KEYS_UNPARTITIONED,
    HL_KEYS_TIMESTAMP,
    HL_KEYS_CUSTOM,  /* Hudi's CustomKeyGenerator, whose partition fields each have a type. */
    HL_KEYS_UNKNOWN, /* Not recorded, or a class of the user's own. */
} hl_key_generator;

/* What a record that wins takes from the one that it replaces. */
typedef enum hl_fill {
    HL_FILL_NOTHING,
    HL_FILL_NULLS,       /* Partial updates. */
    HL_FILL_UNAVAILABLE, /* Debezium's marker for a Postgres value that did not change. */
} hl_fill;

/* Merge modes and the stock payload classes, reduced to what they do. "Ordered" means that the greater ordering value
 * wins and a tie goes to the later write; otherwise the later write wins. */
typedef struct hl_merge_rule {
    hl_names ordering_fields; /* Dotted names reach into structs. */
    bool orders_logs;         /* Log record against log record, and within one batch. */
    bool orders_base;         /* Against the row in the base file. */
    /* As Hudi 0.x reads a delete entry: whatever its value, it removes the base row and yields to any later record. */
    bool has_weak_deletes;
    bool is_unrecorded; /* The table does not say, and this is the default of the releases that leave it so. */
    hl_fill fill;
    char *delete_field; /* If set, a row whose field prints as `delete_marker` is a delete. */
    char *delete_marker;
    char *unsupported; /* If set, the property and value that call for Java code; then nothing can be merged. */
} hl_merge_rule;

typedef struct hl_table_config {
    hl_properties properties; /* All of the file, keys that we do not know included. */
    int version;
    char *name;
    bool is_metadata_table; /* Its base files are then HFiles. */
    bool is_merge_on_read;
    hl_key_generator key_generator;
    hl_names key_fields;                 /* None if keys are generated, or in old tables that do not record them. */
    hl_names partition_fields;           /* Without type suffixes. */
    hl_names timestamp_partition_fields; /* Those of them that are formatted as times. */
    bool is_hive_style;
    bool is_url_encoded;
    bool has_meta_values; /* False if the meta columns are there but not filled. */
    bool drops_partition_columns;
    bool has_utc_timeline;
    hl_merge_rule merge;
} hl_table_config;

/* How table versions differ. Code outside this room asks here, and never compares version numbers. */
typedef struct hl_dialect {
    /* Timeline layout 2. Logs then bear their own commit's time, and rollback deletes them. */
    bool has_completion_times;
    bool has_kryo_deletes;
    /* Its readers all honour a delete entry's ordering value. Hudi 0.x does not, and 1.0 fails to compact some. */
    bool has_ordered_deletes;
    bool reads_widened_columns;     /* Spark reads files in which a column has a narrower type than the table's. */
    bool reads_widened_members;     /* The same inside structs, arrays and maps. */
    bool names_lone_key_field;      /* The complex key generator spells a key of one field `id:1`, and not `1`. */
    bool has_inclusive_spark_begin; /* Hudi 1.0 alone counts the start of an incremental query in. */
    /* Of the metadata table. With the record index came its delete blocks, and file ids that end in "-0". */
    bool has_record_index;
    bool has_typed_stats;
    char *timeline_dir; /* Relative to the table. */
    char *archive_dir;
} hl_dialect;

/* For a table that does not exist yet, so without its folders. */
hl_dialect hl_dialect_of(int version);

/* If a rule that is unrecorded is no longer the default, sets a property of our own by which it will be read again. */
void hl_merge_rule_remember(const hl_merge_rule *rule, hl_properties *out);

void hl_table_config_free(hl_table_config *config);

#endif
