#ifndef HL_WRITE_METADATA_REPEATS_H
#define HL_WRITE_METADATA_REPEATS_H

/* Noticing that an instant leaves a key in two file groups of the table, of which the record index can name only one.
 */

#include "metadata/editor.h"
#include "metadata/reader.h"

/* For one file group of the record index. */
typedef struct hl_repeat_watch {
    hl_metadata_editor *editor;
    hl_metadata_reader *stored; /* NULL unless new keys must be looked for among the old. */
    const hl_metadata_decoder *decoder;
    const char *suspicion; /* Why the index is no longer to be trusted. */

    hl_buf key;
    hl_buf record;
    bool is_removed;
} hl_repeat_watch;

/* `slice` is NULL if the writer has made sure that its `count` keys are nowhere else. End it on failure too. */
HL_MUST_USE hl_status hl_repeat_watch_begin(hl_repeat_watch *out, hl_metadata_editor *editor,
                                            const hl_file_slice *slice, size_t count, hl_error *err);

/* In the order of their keys. `record` is empty for a removal. */
HL_MUST_USE hl_status hl_repeat_watch_see(hl_repeat_watch *watch, hl_view key, hl_view record, hl_error *err);

/* Notes what it found, unless `status`, the outcome so far, is a failure. Accepts a zeroed one. */
HL_MUST_USE hl_status hl_repeat_watch_end(hl_repeat_watch *watch, hl_status status, hl_error *err);

#endif
