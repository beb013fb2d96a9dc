/* A metastore's reply to `get_table`. What is read of it must be sent back as it came. */

#include "services/hive/thrift.h"

#include "base/cursor.h"
#include "targets.h"

#define METHOD "get_table"

/* The version, the method and the call's number. */
#define HEADER_BYTES (4 + 4 + strlen(METHOD) + 4)

static hl_status pull(void *context, void *out, size_t size, hl_error *err)
{
    hl_cursor *in = context;
    hl_cursor_copy(in, out, size);
    return in->failed ? hl_fail(err, HL_UNREACHABLE, "the reply ends early") : HL_OK;
}

void fuzz_thrift(hl_view input)
{
    hl_cursor in = hl_cursor_over(input);
    hl_thrift reply;
    bool is_exception;
    if (hl_thrift_read_reply((hl_thrift_source){pull, &in}, METHOD, &reply, &is_exception, &fuzz_err) == HL_OK) {
        hl_thrift copy = hl_thrift_copy(&reply);
        hl_buf sent = {0};
        hl_thrift_write(HL_THRIFT_REPLY, METHOD, &copy, &sent);
        HL_ASSERT(sent.size == input.size - in.left);
        HL_ASSERT(memcmp(sent.data + HEADER_BYTES, input.data + HEADER_BYTES, sent.size - HEADER_BYTES) == 0);
        hl_thrift *table = hl_thrift_edit(&copy, 0, HL_THRIFT_STRUCT);
        fuzz_touch(hl_view_of(hl_thrift_text(table, 1)));
        hl_thrift_map_set(hl_thrift_edit(table, 9, HL_THRIFT_MAP), "key", "value");
        HL_ASSERT(strcmp(hl_thrift_map_get(hl_thrift_get(table, 9, HL_THRIFT_MAP), "key"), "value") == 0);
        hl_buf_free(&sent);
        hl_thrift_free(&copy);
    }
    hl_thrift_free(&reply);
}
