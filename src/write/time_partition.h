#ifndef HL_WRITE_TIME_PARTITION_H
#define HL_WRITE_TIME_PARTITION_H

/* Folders named after a time, as Java's TimestampBasedKeyGenerator names them. */

#include "base/options.h"
#include "columns/scalar.h"

/* Any thread may use it. */
typedef struct hl_time_partition hl_time_partition;

/* For a new table: fills in the options that Java needs and that follow from the field's type. */
void hl_time_partition_complete_options(const hl_field *field, hl_options *options);

HL_MUST_USE hl_status hl_time_partition_new(const hl_options *options, hl_time_partition **out, hl_error *err);

/* Appends the formatted time; false if the value is none. */
bool hl_time_partition_append(const hl_time_partition *format, const hl_scalar *value, hl_buf *out);

/* Accepts NULL. */
void hl_time_partition_free(hl_time_partition *format);

#endif
