#ifndef HL_SERVICES_CLUSTERING_FILES_H
#define HL_SERVICES_CLUSTERING_FILES_H

/* Moving the rows of some file slices, with their commit times, into new base files. Any thread. */

#include "write/sorted_files.h"

/* It borrows everything. */
typedef struct hl_clustering_task {
    const hl_file_context *files;
    const hl_sort_order *order;
    const hl_file_slices *inputs;
    hl_write_stat
        *outputs; /* They get even shares. If rows are too few, the last are not written: their size stays 0. */
    size_t output_count;
    atomic_uint_fast64_t *bytes_done; /* Grows by each input's merged size, and with a sort by as much again. */
} hl_clustering_task;

HL_MUST_USE hl_status hl_clustering_write_files(const hl_clustering_task *task, hl_error *err);

#endif
