#ifndef HL_STREAM_LOAD_CSV_LAYOUT_H
#define HL_STREAM_LOAD_CSV_LAYOUT_H

/* How a CSV file is laid out, judged from its first rows: the delimiter, where the header is, and what it names. */

#include "stream/load/source.h"

typedef struct hl_csv_layout {
    const char *delimiter;
    bool is_spaced;      /* A space follows each delimiter, and is not part of the cell. */
    size_t most_cells;   /* More than any of the first rows has. */
    size_t skipped_rows; /* The header and what stands above it. */
    size_t width;        /* Cells that every row must have. */
    hl_field schema;     /* A string for each of them; none if the file is empty. */
} hl_csv_layout;

/* `fd` is the file as plain UTF-8. The caller frees the schema, on failure too. */
HL_MUST_USE hl_status hl_csv_layout_find(const hl_load_file *file, int fd, hl_source_settings *settings,
                                         hl_csv_layout *out, hl_error *err);

#endif
