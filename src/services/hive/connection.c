#include "services/hive/connection.h"

hl_status hl_hive_connect(const char *host, const char *port, int64_t timeout_ms, const atomic_bool *is_cancelled,
                          hl_tcp **out, hl_error *err)
{
    return hl_tcp_connect(host, port, (hl_tcp_patience){timeout_ms, "--hive-timeout", is_cancelled}, out, err);
}

static hl_status read_bytes(void *connection, void *out, size_t size, hl_error *err)
{
    return hl_tcp_read(connection, out, size, err);
}

hl_status hl_hive_exchange(hl_tcp *connection, const char *method, const hl_thrift *arguments, int64_t timeout_ms,
                           hl_thrift *out, bool *is_exception, hl_error *err)
{
    hl_buf request = {0};
    hl_thrift_write(HL_THRIFT_CALL, method, arguments, &request);
    hl_tcp_allow(connection, timeout_ms);
    *out = (hl_thrift){0};
    hl_status status = hl_tcp_send(connection, hl_buf_view(&request), err);
    hl_buf_free(&request);
    if (status != HL_OK)
        return status;
    return hl_thrift_read_reply((hl_thrift_source){read_bytes, connection}, method, out, is_exception, err);
}
