#ifndef HL_METADATA_RECORD_H
#define HL_METADATA_RECORD_H

/* A record of the metadata table, the same for every release. Its views borrow from the bytes that it was read from. */

#include "base/buf.h"

/* The numbers of these three are Java's. */
typedef enum hl_metadata_type {
    HL_METADATA_NO_TYPE = 0,
    HL_METADATA_PARTITION_LIST = 1,
    HL_METADATA_FILE_LIST = 2,
    HL_METADATA_COLUMN_STATS = 3,
    HL_METADATA_RECORD_LOCATION = 5,
    HL_METADATA_PARTITION_STATS = 6,
} hl_metadata_type;

/* The branches of the union that holds a bound. */
typedef enum hl_stat_wrapper {
    HL_STAT_NULL,
    HL_STAT_BOOLEAN,
    HL_STAT_INT,
    HL_STAT_LONG,
    HL_STAT_FLOAT,
    HL_STAT_DOUBLE,
    HL_STAT_BYTES,
    HL_STAT_STRING,
    HL_STAT_DATE,
    HL_STAT_DECIMAL, /* At HL_STAT_DECIMAL_SCALE. */
    HL_STAT_TIME_MICROS,
    HL_STAT_TIMESTAMP_MICROS,
    HL_STAT_LOCAL_DATE, /* Since Hudi 1.0. */
} hl_stat_wrapper;

/* Since Hudi 1.1, bounds are wrapped as plain values, and this says what they mean. */
typedef enum hl_stat_type {
    HL_STAT_TYPE_UNSTATED,
    HL_STAT_TYPE_NULL,
    HL_STAT_TYPE_BOOLEAN,
    HL_STAT_TYPE_INT,
    HL_STAT_TYPE_LONG,
    HL_STAT_TYPE_FLOAT,
    HL_STAT_TYPE_DOUBLE,
    HL_STAT_TYPE_STRING,
    HL_STAT_TYPE_BYTES,
    HL_STAT_TYPE_FIXED,
    HL_STAT_TYPE_DECIMAL,
    HL_STAT_TYPE_UUID,
    HL_STAT_TYPE_DATE,
    HL_STAT_TYPE_TIME_MILLIS,
    HL_STAT_TYPE_TIME_MICROS,
    HL_STAT_TYPE_TIMESTAMP_MILLIS,
    HL_STAT_TYPE_TIMESTAMP_MICROS,
    HL_STAT_TYPE_TIMESTAMP_NANOS,
    HL_STAT_TYPE_LOCAL_TIMESTAMP_MILLIS,
    HL_STAT_TYPE_LOCAL_TIMESTAMP_MICROS,
    HL_STAT_TYPE_LOCAL_TIMESTAMP_NANOS,
} hl_stat_type;

enum {
    HL_STAT_DECIMAL_SCALE = 15,
    HL_STAT_NO_COUNT = -1, /* Stands for a null count or size. */
};

typedef struct hl_stat_value {
    hl_stat_wrapper wrapper;
    int64_t integer;
    double real;
    hl_view bytes; /* Of a decimal: its unscaled value, big-endian. */
} hl_stat_value;

typedef struct hl_column_stats {
    hl_view file_name; /* In partition stats, the partition. */
    hl_view column_name;
    hl_stat_value min;
    hl_stat_value max;
    int64_t value_count; /* Nulls included. */
    int64_t null_count;
    int64_t total_size;
    int64_t total_uncompressed_size;
    bool is_deleted;
    bool is_tight; /* It replaces the key's older records, and is not added to them. */
    hl_stat_type type;
    hl_view type_details; /* "precision,scale" of a decimal; without data if it is null. */
} hl_column_stats;

typedef struct hl_listed_file {
    hl_view name; /* Or a partition's. */
    int64_t size;
    bool is_deleted;
} hl_listed_file;

typedef HL_VEC(hl_listed_file) hl_listed_files;

typedef struct hl_record_location {
    hl_view partition;
    /* The file id is `file_id` if this is set, else the UUID and then, unless it is negative, `file_index`. */
    bool has_plain_file_id;
    hl_view file_id;
    int64_t uuid_high;
    int64_t uuid_low;
    int64_t file_index;
    int64_t instant_ms;
} hl_record_location;

/* Of `files`, `stats` and `location`, only the one that goes with `type` is meaningful. */
typedef struct hl_metadata_record {
    hl_view key;
    hl_metadata_type type;
    hl_listed_files files; /* Owned. */
    hl_column_stats stats;
    hl_record_location location;
} hl_metadata_record;

void hl_record_location_append_file_id(const hl_record_location *location, hl_buf *out);

/* Any thread may use it. */
typedef struct hl_metadata_decoder hl_metadata_decoder;

/* For the schema that a file or block embeds. The caller owns *out. */
HL_MUST_USE hl_status hl_metadata_decoder_new(hl_view schema_json, hl_metadata_decoder **out, hl_error *err);

/* Replaces all of *out but its key, which the bytes may leave blank. `out` is zeroed or an earlier result. */
HL_MUST_USE hl_status hl_metadata_decode(const hl_metadata_decoder *decoder, hl_view bytes, hl_metadata_record *out,
                                         hl_error *err);

/* Accepts NULL. */
void hl_metadata_decoder_free(hl_metadata_decoder *decoder);

#endif
