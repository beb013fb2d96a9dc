#ifndef HL_BASE_LOCAL_FILE_H
#define HL_BASE_LOCAL_FILE_H

/* Whole reads and writes on descriptors, and users' own files. Tables go through storage/ instead. */

#include "base/buf.h"

/* On false, errno says why; ENODATA if the file ended first. */
bool hl_fd_read_at(int fd, uint64_t offset, void *out, size_t size);
bool hl_fd_write(int fd, hl_view bytes);

/* Appends the file to `out`. A file of more than `limit` bytes is HL_BAD_INPUT. */
HL_MUST_USE hl_status hl_local_file_read(const char *path, size_t limit, hl_buf *out, hl_error *err);

/* Where data goes that does not fit in memory: a private file without a name under TMPDIR, made on the first append,
 * which vanishes with the process. A zeroed one is empty. One thread appends; any may read. */
typedef struct hl_spill {
    int fd;
    bool is_open;
    uint64_t size;
} hl_spill;

const char *hl_spill_dir(void);
HL_MUST_USE hl_status hl_spill_append(hl_spill *spill, hl_view bytes, hl_error *err);
HL_MUST_USE hl_status hl_spill_read(const hl_spill *spill, uint64_t offset, void *out, size_t size, hl_error *err);
void hl_spill_free(hl_spill *spill);

#endif
