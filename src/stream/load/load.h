#ifndef HL_STREAM_LOAD_LOAD_H
#define HL_STREAM_LOAD_LOAD_H

/* Files or rows into a table, as one commit. The contracts are those of hl_write_files and hl_write. */

#include "hoodlet/write.h"

HL_MUST_USE hl_status hl_load_files(const char *location, const hl_options *options, const char *const *paths,
                                    size_t path_count, const hl_write_observer *observer, hl_error *err);

HL_MUST_USE hl_status hl_load_stream(const char *location, const hl_options *options, struct ArrowArrayStream *rows,
                                     const hl_write_observer *observer, hl_error *err);

#endif
