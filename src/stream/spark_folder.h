#ifndef HL_STREAM_SPARK_FOLDER_H
#define HL_STREAM_SPARK_FOLDER_H

/* The checkpoint folder of a Spark Structured Streaming job that reads Kafka. It is only read. */

#include "storage/storage.h"
#include "stream/offsets.h"

typedef struct hl_spark_folder {
    hl_storage *storage;
    int64_t last_batch; /* The last that was planned; -1 if none was. */
    bool is_last_committed;
} hl_spark_folder;

/* HL_NOT_FOUND if no job has left offsets there. The caller frees `out`, even on failure. */
HL_MUST_USE hl_status hl_spark_folder_open(const char *location, const hl_options *options, hl_spark_folder *out,
                                           hl_error *err);

/* Adds to `out` the offsets that follow the batch; for -1, those at which the job began. */
HL_MUST_USE hl_status hl_spark_folder_offsets(const hl_spark_folder *folder, int64_t batch, hl_offsets *out,
                                              hl_error *err);

void hl_spark_folder_free(hl_spark_folder *folder);

#endif
