#ifndef HL_STORAGE_S3_S3_H
#define HL_STORAGE_S3_S3_H

#include "storage/storage.h"
#include "storage/store_url.h"

/* A prefix in a bucket of S3 or of a store that speaks its protocol. Makes no request. */
HL_MUST_USE hl_status hl_s3_storage_open(const hl_store_url *url, const hl_options *options, hl_storage **out,
                                         hl_error *err);

#endif
