#ifndef HL_WRITE_INSTANT_FILES_H
#define HL_WRITE_INSTANT_FILES_H

/* Finding the data that one instant wrote, whether or not it got as far as saying so. */

#include "table/file_view.h"

/* It owns its strings. */
typedef struct hl_instant_file {
    char *partition;
    char *name;
    uint64_t size;
    /* A log to which Java appended several commits' blocks. It cannot be deleted; a block in a later log, of this
     * version, must cancel the instant. 0 for a file that is the instant's alone. */
    int cancelling_version;
} hl_instant_file;

typedef HL_VEC(hl_instant_file) hl_instant_files;

/* Lists the partitions that the instant's markers name, or all if it has none. */
HL_MUST_USE hl_status hl_instant_files_find(hl_table *table, const hl_instant *instant, hl_instant_files *out,
                                            hl_error *err);
void hl_instant_files_free(hl_instant_files *files);

#endif
