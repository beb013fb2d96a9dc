#ifndef HL_WRITE_SETTINGS_H
#define HL_WRITE_SETTINGS_H

/* How one run writes: its options, checked against each other and against the table's configuration. */

#include "base/options.h"
#include "table/config.h"

typedef enum hl_operation {
    HL_OP_UPSERT,
    HL_OP_UPDATE, /* An upsert that takes effect whatever its ordering value. */
    HL_OP_DELETE,
    HL_OP_INSERT,
    HL_OP_BULK_INSERT,
    HL_OP_INSERT_OVERWRITE,
    HL_OP_INSERT_OVERWRITE_TABLE,
    HL_OP_DELETE_PARTITION,
} hl_operation;

/* Borrows from the options. */
typedef struct hl_write_settings {
    hl_operation operation;
    const char *partitions_to_delete; /* NULL if the rows name them. */
    bool drops_duplicates;
    bool deletes_everywhere; /* A row flagged as a delete may lack its partition, as a database's change events do. */
    bool merges_by_key;      /* False for plain inserts. */
    bool is_global;          /* Keys are unique in the table, not just in their partition. */
    bool uses_record_index;
    size_t buckets; /* 0 without a bucket index. */
    int64_t remember_deletes_ms;
    uint64_t max_file_bytes;
    uint64_t small_file_bytes;
    bool shares_padding;            /* That limit is the default one. */
    uint64_t clustered_below_bytes; /* 0 without clustering. */
    size_t max_new_partitions;
    const char *codec;
    double bloom_false_positive_rate; /* 0 to write no filters. */
} hl_write_settings;

HL_MUST_USE hl_status hl_write_settings_read(const hl_options *options, const hl_table_config *config,
                                             hl_write_settings *out, hl_error *err);

/* Whether this value of `--index` keeps keys unique across partitions. */
bool hl_index_is_global(const char *index);

/* HL_BAD_OPTION, naming what can be, if several processes could not each write some of a commit's files. */
HL_MUST_USE hl_status hl_write_settings_check_split(const hl_options *options, const hl_write_settings *settings,
                                                    hl_error *err);

/* Which rules are in force: appended to `out`, or logged. */
void hl_write_settings_describe(const hl_write_settings *settings, const hl_table_config *config, hl_buf *out);
void hl_write_settings_announce(const hl_write_settings *settings, const hl_table_config *config);

/* Java's name for it, in commit metadata. */
const char *hl_operation_name(hl_operation operation);

static inline bool hl_operation_replaces(hl_operation operation)
{
    return operation >= HL_OP_INSERT_OVERWRITE;
}

#endif
