#ifndef HL_STORAGE_LOCAL_H
#define HL_STORAGE_LOCAL_H

#include "storage/storage.h"

/* A folder on a POSIX file system. `root` may be relative, and need not exist yet. `options` may be NULL where no
 * lock will be taken. */
HL_MUST_USE hl_status hl_local_storage_open(const char *root, const hl_options *options, hl_storage **out,
                                            hl_error *err);

/* Who has the lock, without touching it. The caller owns *out, which is NULL if nobody does. */
HL_MUST_USE hl_status hl_local_find_holder(hl_storage *storage, const char *path, char **out, hl_error *err);

#endif
