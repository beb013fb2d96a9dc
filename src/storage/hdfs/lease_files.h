#ifndef HL_STORAGE_HDFS_LEASE_FILES_H
#define HL_STORAGE_HDFS_LEASE_FILES_H

/* HDFS cannot replace a file "only if unchanged", but it can create one exclusively. So each version of a lease is a
 * file of its own, PATH.1, PATH.2 and so on, and the highest counts. These are the two lease operations of a store. */

#include "storage/remote.h"

HL_MUST_USE hl_status hl_hdfs_read_lease(hl_remote *remote, const char *path, hl_buf *content, char **version,
                                         hl_error *err);
HL_MUST_USE hl_status hl_hdfs_swap_lease(hl_remote *remote, const char *path, const char *version, hl_view content,
                                         char **stored, hl_error *err);

#endif
