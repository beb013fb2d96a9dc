#ifndef HL_STORAGE_HDFS_PUBLISH_H
#define HL_STORAGE_HDFS_PUBLISH_H

/* HDFS shows a file from its first byte, so each is uploaded as a draft and then renamed. */

#include "storage/hdfs/request.h"

typedef struct hl_hdfs_file {
    const char *path;
    const hl_spill *start; /* What comes before `bytes`; may be NULL. */
    hl_view bytes;
    bool may_replace;
    bool is_lease; /* Then it is not fenced. */
} hl_hdfs_file;

/* Keeps the promises of `create` and `replace`. */
HL_MUST_USE hl_status hl_hdfs_publish(hl_hdfs *hdfs, const hl_hdfs_file *file, hl_error *err);

/* The `begin`, `place` and `make_folder` of HDFS. */
HL_MUST_USE hl_status hl_hdfs_place(hl_storage *storage, const char *from, const char *to, uint64_t size,
                                    hl_error *err);
HL_MUST_USE hl_status hl_hdfs_begin(hl_storage *storage, const char *path, hl_output **out, hl_error *err);
HL_MUST_USE hl_status hl_hdfs_make_folder(hl_storage *storage, const char *dir, hl_error *err);

#endif
