#ifndef HL_OUTPUT_PRINT_H
#define HL_OUTPUT_PRINT_H

/* Rows as people and other programs read them. */

#include "base/runtime.h"
#include "columns/batch_stream.h"
#include "storage/storage.h"

typedef struct hl_destination {
    hl_output *output;
    size_t terminal_width; /* 0 if it is not a terminal. */
    bool has_colour;
} hl_destination;

/* The open file `fd`, which stays open. The caller closes its `output`. A closed pipe makes writes HL_CANCELLED. */
hl_destination hl_destination_of_fd(int fd);

/* Writes all the rows as the options of group `output` say. */
HL_MUST_USE hl_status hl_print(hl_stream_reader *rows, const hl_options *options, const hl_destination *to,
                               hl_error *err);

#endif
