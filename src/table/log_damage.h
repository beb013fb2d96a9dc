#ifndef HL_TABLE_LOG_DAMAGE_H
#define HL_TABLE_LOG_DAMAGE_H

/* Bytes of a log that are no whole block are usually what a failed write left. Java skips them whatever they are. */

#include "format/log.h"
#include "table/file_view.h"

/* HL_CORRUPT, naming the file and the byte, if such bytes stand where a completed commit wrote. `blocks` are all those
 * of `log`, which lies in `partition`. */
HL_MUST_USE hl_status hl_log_check_damage(const hl_table *table, const hl_timeline *timeline, const char *partition,
                                          const hl_data_file *log, const hl_log_blocks *blocks, hl_error *err);

/* Whether a write that has not completed says that this log is its own. In layout 1 a reader has to open such logs,
 * and after a power cut they may hold anything. */
bool hl_log_is_unfinished(hl_table *table, const hl_timeline *timeline, const char *partition, const hl_data_file *log);

#endif
