#ifndef HL_SERVICES_HIVE_CONNECTION_H
#define HL_SERVICES_HIVE_CONNECTION_H

/* Thrift calls over TCP. */

#include "base/tcp.h"
#include "services/hive/thrift.h"

/* Once another thread sets *is_cancelled, which is borrowed, every wait ends with HL_CANCELLED. */
HL_MUST_USE hl_status hl_hive_connect(const char *host, const char *port, int64_t timeout_ms,
                                      const atomic_bool *is_cancelled, hl_tcp **out, hl_error *err);

/* Gives what hl_thrift_read_reply does. HL_UNREACHABLE unless the whole reply has come within `timeout_ms`. After any
 * failure the connection can only be closed. */
HL_MUST_USE hl_status hl_hive_exchange(hl_tcp *connection, const char *method, const hl_thrift *arguments,
                                       int64_t timeout_ms, hl_thrift *out, bool *is_exception, hl_error *err);

#endif
