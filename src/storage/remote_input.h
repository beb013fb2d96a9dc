#ifndef HL_STORAGE_REMOTE_INPUT_H
#define HL_STORAGE_REMOTE_INPUT_H

/* A remote file being read. A request costs as much as a megabyte does, so it reads ahead. */

#include "storage/remote.h"

/* How much of a file's end is fetched with its size: most footers, and all of most metadata. */
#define HL_FILE_END_BYTES (128 * HL_KIB)

/* The `open` of a remote storage. */
HL_MUST_USE hl_status hl_remote_open(hl_storage *storage, const char *path, hl_input **out, hl_error *err);

/* Takes `end`, the last bytes of the file. */
hl_input *hl_remote_input_new(hl_remote *remote, const char *path, uint64_t size, hl_buf *end);

#endif
