#ifndef HL_STREAM_KAFKA_DIRECT_WIRE_H
#define HL_STREAM_KAFKA_DIRECT_WIRE_H

/* Kafka's requests and replies on a connection. A reply is read as it arrives, so that records go straight to where
 * they are kept. The first failure sticks, and reads then give zeroes: loops must check `status` on every turn. */

#include "base/tcp.h"

typedef struct hl_wire {
    hl_tcp *tcp;
    int32_t correlation; /* Of the last request. */
    size_t left;         /* Of the reply being read. */
    hl_status status;
    hl_error *err; /* Borrowed. */
} hl_wire;

/* Replaces `request` by a header. Flexible versions of a request have tagged fields and compact lengths. */
void hl_wire_begin_request(hl_wire *wire, int16_t api, int16_t version, bool is_flexible, const char *client_id,
                           hl_buf *request);
void hl_wire_put_varint(hl_buf *request, uint32_t value);
void hl_wire_send(hl_wire *wire, hl_buf *request);

void hl_wire_begin_reply(hl_wire *wire, bool is_flexible);

/* Drops the bytes if `out` is NULL. */
void hl_wire_read(hl_wire *wire, void *out, size_t size);

/* Signed, of 1 to 8 bytes. */
int64_t hl_wire_integer(hl_wire *wire, size_t size);

/* Of a compact array or of compact bytes; null counts as empty. */
size_t hl_wire_length(hl_wire *wire);

/* Drops a set of tagged fields, and returns whether it had tag 0. */
bool hl_wire_skip_tags(hl_wire *wire);

void hl_wire_end_reply(hl_wire *wire);

/* Does nothing after an earlier failure. */
void hl_wire_fail(hl_wire *wire, const char *format, ...) HL_PRINTF(2, 3);

#endif
