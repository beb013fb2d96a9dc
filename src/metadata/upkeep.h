#ifndef HL_METADATA_UPKEEP_H
#define HL_METADATA_UPKEEP_H

/* The metadata table's own compaction, cleaning and archiving. None may run beside another engine's live write. */

#include "base/pool.h"
#include "metadata/editor.h"

/* `every` is a count of deltacommits, or 0 to go by what a compaction would cost. */
bool hl_metadata_compaction_is_due(const hl_metadata_editor *editor, size_t every);

/* Merges every file group that has logs, as Java relies on. */
HL_MUST_USE hl_status hl_metadata_compact(hl_metadata_editor *editor, hl_pool *pool, hl_error *err);

/* Carries out a pending plan, whoever made it. The editor must then be loaded again. */
HL_MUST_USE hl_status hl_metadata_finish_compaction(hl_metadata_editor *editor, hl_instant instant,
                                                    hl_index_set indexes, hl_pool *pool, hl_error *err);

/* After a compaction: removes the slices that earlier ones superseded at least `grace_ms` ago, unless Java would need
 * them to restore a savepoint. */
HL_MUST_USE hl_status hl_metadata_clean(hl_metadata_editor *editor, int64_t grace_ms, hl_error *err);

/* Archives the instants that the table's own timeline has left behind, once there are `fewest` of them. */
HL_MUST_USE hl_status hl_metadata_archive(hl_metadata_editor *editor, size_t fewest, hl_error *err);

/* Hudi 0.x believes a log block only while its instant is active in the table, so this one and all later ones must
 * stay. Not set if all may go. */
hl_time hl_metadata_oldest_needed(const hl_metadata_editor *editor);

/* The time of a service in the older layout, which has no times of its own to give. */
hl_time hl_time_with_suffix(const hl_time *time, const char *suffix);

#endif
