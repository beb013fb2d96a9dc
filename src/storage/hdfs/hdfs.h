#ifndef HL_STORAGE_HDFS_HDFS_H
#define HL_STORAGE_HDFS_HDFS_H

#include "storage/storage.h"
#include "storage/store_url.h"

/* A folder of HDFS, reached through WebHDFS. Makes no request. */
HL_MUST_USE hl_status hl_hdfs_storage_open(const hl_store_url *url, const hl_options *options, hl_storage **out,
                                           hl_error *err);

#endif
