#ifndef HL_METADATA_KEYS_H
#define HL_METADATA_KEYS_H

/* The indexes of a metadata table, how each spells its keys, and which file group a key belongs to. */

#include "base/buf.h"

#define HL_METADATA_DIR ".hoodie/metadata"

/* Each is a partition of the metadata table. */
#define HL_FILES_INDEX "files"
#define HL_COLUMN_STATS_INDEX "column_stats"
#define HL_PARTITION_STATS_INDEX "partition_stats"
#define HL_RECORD_INDEX "record_index"

/* In the index of files, the key of the list of partitions. */
#define HL_ALL_PARTITIONS_KEY "__all_partitions__"

/* How keys and the list of partitions spell a partition path: "." for none. Borrows from it. */
static inline const char *hl_metadata_partition_name(const char *partition)
{
    return *partition ? partition : ".";
}

/* These append a key. Those of one column, and of one partition within it, share a prefix. */
void hl_partition_stats_key(const char *column, const char *partition, hl_buf *out);
void hl_column_stats_key(const char *column, const char *partition, const char *file_name, hl_buf *out);

/* Java orders text by UTF-16 units in some places and by bytes in others. These agree on any comparison that is decided
 * within the result, which ends before the first character from U+E000 on. */
hl_view hl_unambiguous_prefix(hl_view text);

/* Counts among an index's file groups in the order of their ids. */
size_t hl_metadata_group_of(hl_view key, size_t group_count);

#endif
