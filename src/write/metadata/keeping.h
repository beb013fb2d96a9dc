#ifndef HL_WRITE_METADATA_KEEPING_H
#define HL_WRITE_METADATA_KEEPING_H

/* What a keeper is made of, and its parts. Private to this folder. */

#include "metadata/reader.h"
#include "write/metadata/keeper.h"
#include "write/metadata/spool.h"
#include "write/state.h"

/* The statistics of partitions as last committed. A zeroed one is empty. */
typedef struct hl_partition_totals {
    hl_intern partitions;
    HL_VEC(hl_summary *) summaries; /* Numbered as `partitions` are. */
    size_t column_count;
    HL_VEC(hl_metadata_reader *) readers; /* Of the stored ones, by file group, during one commit. */
} hl_partition_totals;

struct hl_keeper {
    hl_writer *writer;
    bool is_opening; /* No other thread uses the table yet. */
    bool is_in_doubt;
    hl_announcement announced;
    hl_metadata_editor *editor; /* NULL until it is needed, and if there is no metadata table. */
    hl_notes notes;

    hl_field stored; /* The schema that `columns` lie in. */
    hl_stat_columns columns;
    char *columns_source; /* All that they follow from. */
    unsigned edition;
    hl_partition_totals totals;
};

static inline hl_table *hl_keeper_table(const hl_keeper *keeper)
{
    return keeper->writer->journal.table;
}

static inline const hl_timeline *hl_keeper_timeline(const hl_keeper *keeper)
{
    return &keeper->writer->journal.timeline;
}

static inline bool hl_keeper_meets_java(const hl_keeper *keeper)
{
    return hl_time_is_set(&keeper->writer->turn.java_instant);
}

/* No rows are pending while the keeper works, so it borrows their share. */
static inline size_t hl_keeper_memory(const hl_keeper *keeper)
{
    return hl_runtime_share(keeper->writer->runtime, HL_SHARE_PENDING) / 3;
}

/* wishes.c: what the options ask for. */

/* The indexes that the table is to have. */
hl_index_set hl_keeper_wanted(const hl_keeper *keeper);

/* Those that the options switch off. */
hl_index_set hl_indexes_switched_off(const hl_options *options);

/* Sets `stored` and `columns` for this schema, and for the wanted indexes. */
void hl_keeper_choose_columns(hl_keeper *keeper, const hl_table_schema *schema);

/* Whether the options list a column that older files have no statistics of. */
bool hl_keeper_lacks_columns(const hl_keeper *keeper);

/* sync.c: knowing the metadata table as it is. */

/* Leaves `editor` open on a metadata table that holds nothing unfinished, nor anything of `own`, or else NULL. */
HL_MUST_USE hl_status hl_keeper_sync(hl_keeper *keeper, const hl_time *own, hl_error *err);
void hl_keeper_close(hl_keeper *keeper);

/* After the failure `status` of the editor: closes it and, if the metadata table is damaged, discards that instead. */
HL_MUST_USE hl_status hl_keeper_give_up(hl_keeper *keeper, hl_status status, hl_error *err);

/* Stores `announced`. */
HL_MUST_USE hl_status hl_keeper_announce(hl_keeper *keeper, hl_error *err);

/* Stores the definitions of `indexes`, with any of `columns` that they lack. */
HL_MUST_USE hl_status hl_keeper_define(hl_keeper *keeper, hl_index_set indexes, hl_error *err);

/* build.c */

/* Builds the metadata table afresh if it lacks something wanted, unless that must wait. `own` may be NULL. */
HL_MUST_USE hl_status hl_keeper_build_if_due(hl_keeper *keeper, const hl_instant *own, hl_error *err);

/* Appends the files of a partition that a commit has written, less those whose paths `unfinished` has. */
HL_MUST_USE hl_status hl_keeper_list_files(const hl_keeper *keeper, const char *partition, const hl_intern *unfinished,
                                           hl_written_files *out, hl_error *err);

/* file_records.c: the indexes of files and of their statistics. */

/* Files in which those of a partition come together. */
typedef struct hl_file_additions {
    hl_index_set indexes;
    const hl_written_files *files;
    const hl_time *instant; /* That wrote them; NULL if they come from a listing. */
    bool are_all;           /* Their partitions have no other rows. */
} hl_file_additions;

HL_MUST_USE hl_status hl_keeper_add_partitions(hl_spool *spool, const hl_names *partitions, hl_error *err);
HL_MUST_USE hl_status hl_keeper_add_files(hl_keeper *keeper, const hl_file_additions *additions, hl_spool *spool,
                                          hl_error *err);
HL_MUST_USE hl_status hl_keeper_remove_files(hl_keeper *keeper, const hl_written_files *files, hl_spool *spool,
                                             hl_error *err);

/* Adds to `totals` what the files hold. Given `spool`, it puts each file's statistics there. */
HL_MUST_USE hl_status hl_keeper_summarize(hl_keeper *keeper, const hl_written_file *files, size_t count,
                                          const hl_time *instant, hl_summary *totals, hl_spool *spool, hl_error *err);

/* partition_records.c: the statistics of partitions. */

/* *out, which the caller may widen, is borrowed until the next call. */
HL_MUST_USE hl_status hl_keeper_find_totals(hl_keeper *keeper, const char *partition, bool starts_empty,
                                            hl_summary **out, hl_error *err);

/* Without `totals`, it removes them. */
HL_MUST_USE hl_status hl_keeper_put_totals(hl_keeper *keeper, const char *partition, const hl_summary *totals,
                                           hl_spool *spool, hl_error *err);
void hl_partition_totals_end_reading(hl_partition_totals *totals);
void hl_partition_totals_free(hl_partition_totals *totals);

/* key_records.c: the record index. */

HL_MUST_USE hl_status hl_keeper_add_keys_of_partition(hl_keeper *keeper, hl_file_view *view, const char *partition,
                                                      hl_spool *spool, hl_error *err);
HL_MUST_USE hl_status hl_keeper_add_keys_of_commit(hl_keeper *keeper, const hl_time *time, const json_t *commit,
                                                   hl_spool *spool, hl_error *err);

/* delta.c */

/* The deltacommit for an instant of the table, if it needs one. */
HL_MUST_USE hl_status hl_keeper_write_delta(hl_keeper *keeper, const hl_instant *instant, const json_t *metadata,
                                            hl_error *err);

#endif
