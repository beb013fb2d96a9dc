#ifndef HL_STORAGE_ALIGNED_FILE_H
#define HL_STORAGE_ALIGNED_FILE_H

/* Writes a new file in large, aligned pieces. Linux then caches it in large pages, for a third less CPU. */

#include "base/buf.h"

/* One with `fd` set and the rest zeroed is ready. */
typedef struct hl_aligned_file {
    int fd;
    hl_buf held;
    int failure; /* The errno of a write that failed. Nothing is written after it. */
} hl_aligned_file;

/* These two are false, with errno set, if any write so far has failed. */
bool hl_aligned_file_write(hl_aligned_file *file, hl_view bytes);
bool hl_aligned_file_flush(hl_aligned_file *file);

/* What has not been flushed is lost. */
void hl_aligned_file_close(hl_aligned_file *file);

#endif
