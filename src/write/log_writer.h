#ifndef HL_WRITE_LOG_WRITER_H
#define HL_WRITE_LOG_WRITER_H

#include "write/data_file.h"
#include "write/pending.h"

/* It borrows everything. */
typedef struct hl_log_job {
    const hl_file_context *context;
    const hl_keying *keying;
    const hl_time *commit;
    const hl_pending *pending;
    const hl_spill *spill;
    hl_merge *merge;     /* Of the pending rows alone, so that each key has one winner. */
    bool orders_deletes; /* Whether delete entries carry their ordering values. */
} hl_log_job;

/* Writes the winners to the log that `stat` names, rows first and then deletes, and fills in size, rows and deletes. */
HL_MUST_USE hl_status hl_write_log(const hl_log_job *job, hl_write_stat *stat, hl_error *err);

#endif
