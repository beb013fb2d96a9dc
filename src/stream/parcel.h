#ifndef HL_STREAM_PARCEL_H
#define HL_STREAM_PARCEL_H

#include "decode/records.h"
#include "stream/message.h"

/* The records that one task works on. It borrows everything; any thread may call its functions. */
typedef struct hl_parcel {
    hl_records records; /* A message with NULL data is a tombstone. */
    hl_origin (*origin)(const void *context, size_t record);
    /* Fills `err` with HL_BAD_INPUT, naming the record's place in the words of its source, and the reason. */
    void (*blame)(const void *context, size_t record, const char *reason, hl_error *err);
    const void *context;
    bool has_kafka_columns; /* For `--sql`. */
} hl_parcel;

#endif
