#ifndef HL_STORAGE_S3_LISTING_H
#define HL_STORAGE_S3_LISTING_H

#include "storage/s3/request.h"

/* Appends what lies under `dir`, from all pages and in no order. Without `is_deep`, that is its direct children. With
 * it, every object, named from `dir` on; one that stands for a folder ends in a slash, or is "" for `dir` itself. */
HL_MUST_USE hl_status hl_s3_list(hl_s3 *s3, const char *dir, bool is_deep, hl_entries *out, hl_error *err);

#endif
