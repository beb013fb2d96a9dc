#ifndef HL_STORAGE_S3_UPLOAD_H
#define HL_STORAGE_S3_UPLOAD_H

#include "storage/storage.h"

/* The `begin` of S3. A small file is one request; a larger one goes out in parts while it is being written. */
HL_MUST_USE hl_status hl_s3_begin(hl_storage *storage, const char *path, hl_output **out, hl_error *err);

#endif
