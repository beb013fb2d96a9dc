#ifndef HL_STORAGE_LOCAL_H
#define HL_STORAGE_LOCAL_H

#include "storage/storage.h"

/* A folder on a POSIX file system. `root` may be relative, and need not exist yet. */
HL_MUST_USE hl_status hl_local_storage_open(const char *root, hl_storage **out, hl_error *err);

#endif
