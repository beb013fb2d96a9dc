#ifndef HL_WRITE_METADATA_SPOOL_H
#define HL_WRITE_METADATA_SPOOL_H

/* What one instant does to the metadata table: any number of records, in any order, within bounded memory. */

#include "columns/column.h"
#include "metadata/editor.h"

typedef struct hl_spool hl_spool;

/* Borrows `dialect`. The caller owns the result. */
hl_spool *hl_spool_new(const hl_dialect *dialect, const size_t group_counts[HL_INDEX_COUNT], size_t memory_bytes);

/* Of the records of one key, the last stands, whether or not the key is also removed. */
HL_MUST_USE hl_status hl_spool_put(hl_spool *spool, hl_metadata_index index, const hl_metadata_record *record,
                                   hl_error *err);

/* Gives each of `keys`, a string column, a record with the content of `record`. */
HL_MUST_USE hl_status hl_spool_put_each(hl_spool *spool, hl_metadata_index index, const hl_column *keys,
                                        const hl_metadata_record *record, hl_error *err);
HL_MUST_USE hl_status hl_spool_remove(hl_spool *spool, hl_metadata_index index, hl_view key, hl_error *err);

/* Makes them a deltacommit: of logs or, in a new metadata table, of a base file for every group. `may_repeat_keys` says
 * that the table may already hold some of the record index's keys elsewhere. */
HL_MUST_USE hl_status hl_spool_commit(hl_spool *spool, hl_metadata_editor *editor, const hl_time *time,
                                      bool may_repeat_keys, hl_error *err);

/* Accepts NULL. */
void hl_spool_free(hl_spool *spool);

#endif
