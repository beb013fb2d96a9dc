#ifndef HL_WRITE_METADATA_STORED_FILE_H
#define HL_WRITE_METADATA_STORED_FILE_H

/* Reading one base file or log by itself, whatever the timeline says of it. Any thread may. */

#include "table/commit.h"
#include "write/metadata/stat_columns.h"

typedef struct hl_file_visitor {
    const hl_field *wanted;
    const hl_time *instant; /* If set, only a log's blocks of this instant count. */
    /* Either may be NULL, which spares reading those. */
    hl_status (*take_rows)(void *context, const hl_batch *rows, hl_error *err);
    hl_status (*take_delete)(void *context, hl_view key, hl_error *err);
    void *context;
} hl_file_visitor;

HL_MUST_USE hl_status hl_stored_file_visit(hl_storage *storage, const hl_written_file *file,
                                           const hl_file_visitor *visitor, hl_error *err);

/* Fills `out`, which has an empty summary for each of `columns` of the schema `stored`. It reads only the columns of
 * which a footer does not say enough. `instant` is as above. */
HL_MUST_USE hl_status hl_stored_file_summarize(hl_storage *storage, const hl_written_file *file, const hl_time *instant,
                                               const hl_field *stored, const hl_stat_columns *columns, hl_summary *out,
                                               hl_error *err);

#endif
