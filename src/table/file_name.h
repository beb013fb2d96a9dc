#ifndef HL_TABLE_FILE_NAME_H
#define HL_TABLE_FILE_NAME_H

#include "table/timeline.h"

#define HL_PARTITION_MARKER ".hoodie_partition_metadata"

/* The parts of a base or log file's name. The views borrow from it. */
typedef struct hl_file_name {
    bool is_log;
    hl_view file_id;
    hl_view token; /* Empty in the oldest logs. */
    hl_time time;
    int log_version;
    hl_view extension; /* Of a base file, without the dot. */
} hl_file_name;

/* False for anything else: markers, checksums, change data capture files. */
bool hl_file_name_parse(const char *name, hl_file_name *out);

/* For a new file group. `bucket` is negative where there is no bucket index. The caller owns the result. */
char *hl_file_id_new(ptrdiff_t bucket);

/* A random id does so once in some millions, and none of ours. */
static inline bool hl_file_id_looks_like_bucket(const char *file_id)
{
    return hl_text_starts_with(file_id, "00000") && strspn(file_id, "0123456789") == 8;
}

/* `task` tells apart the files of one commit, and `attempt` the tries at one compaction. The caller owns the result. */
char *hl_base_file_name(const char *file_id, const hl_time *time, unsigned task, unsigned attempt);
char *hl_log_file_name(const char *file_id, const hl_time *time, int version, unsigned task);

/* A partition path from metadata as a listing spells it, without empty segments. The caller owns the result. */
char *hl_partition_normalize(const char *partition);

/* Creates the marker by which listing readers find a partition, unless it is there. */
HL_MUST_USE hl_status hl_partition_mark(hl_table *table, const char *partition, const hl_time *time, hl_error *err);

#endif
