#ifndef HL_FORMAT_AVRO_FILE_H
#define HL_FORMAT_AVRO_FILE_H

/* Users' Avro container files, of any size, read a block at a time. Used by one thread at a time. */

#include "columns/column.h"
#include "storage/storage.h"

typedef struct hl_avro_file hl_avro_file;

/* Reads the header. Borrows `input`, which must outlive the result. */
HL_MUST_USE hl_status hl_avro_file_open(hl_input *input, hl_avro_file **out, hl_error *err);

/* Borrowed. */
const hl_field *hl_avro_file_schema(const hl_avro_file *file);

/* Replaces *out, which is zeroed or an earlier result, by the next rows; none at the end. */
HL_MUST_USE hl_status hl_avro_file_next(hl_avro_file *file, hl_batch *out, hl_error *err);

/* How much of the input has been read. */
uint64_t hl_avro_file_offset(const hl_avro_file *file);

/* Accepts NULL. */
void hl_avro_file_free(hl_avro_file *file);

#endif
