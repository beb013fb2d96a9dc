#ifndef HL_STREAM_LOAD_CSV_TEXT_H
#define HL_STREAM_LOAD_CSV_TEXT_H

#include "stream/load/file.h"

/* DuckDB takes a file of plain UTF-8 with one kind of line ending. Any other gets a copy that is so. */
HL_MUST_USE hl_status hl_csv_make_plain(hl_load_file *file, const char *encoding, hl_error *err);

#endif
