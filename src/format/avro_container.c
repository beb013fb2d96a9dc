/* Avro's object container files, as Hudi's timeline uses them: one record each. */

#include "base/random.h"
#include "format/avro.h"
#include "format/avro_header.h"
#include "format/avro_wire.h"
#include "format/inflate.h"

#define MAGIC "Obj\x01"
#define SCHEMA_KEY "avro.schema"
#define MAX_INFLATED_BYTES (256 * HL_MIB)

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    SYNC_SIZE = 16,
};

typedef struct container {
    hl_avro_header header;
    hl_view first_block;
} container;

bool hl_avro_is_container(hl_view bytes)
{
    return bytes.size >= MAGIC_SIZE && memcmp(bytes.data, MAGIC, MAGIC_SIZE) == 0;
}

hl_status hl_avro_header_read(hl_cursor *in, hl_avro_header *out, hl_error *err)
{
    *out = (hl_avro_header){.codec = hl_view_of("null")};
    if (!hl_avro_is_container(hl_cursor_bytes(in, MAGIC_SIZE)))
        return hl_fail(err, HL_CORRUPT, "it is not an Avro container file");
    for (uint64_t count; (count = hl_avro_read_item_count(in));) {
        for (; count && !in->failed; count--) {
            hl_view key = hl_avro_read_bytes(in);
            hl_view value = hl_avro_read_bytes(in);
            if (hl_view_equal(key, hl_view_of(SCHEMA_KEY)))
                out->schema = value;
            else if (hl_view_equal(key, hl_view_of("avro.codec")))
                out->codec = value;
        }
    }
    out->sync = hl_cursor_bytes(in, SYNC_SIZE);
    return HL_OK;
}

static hl_status split(hl_view file, container *out, hl_error *err)
{
    hl_cursor in = hl_cursor_over(file);
    hl_status status = hl_avro_header_read(&in, &out->header, err);
    if (status != HL_OK)
        return status;
    for (int64_t count = 0; count <= 0;) {
        if (!in.failed && !in.left)
            return hl_fail(err, HL_CORRUPT, "the Avro container file holds no record");
        count = hl_avro_read_long(&in);
        out->first_block = hl_avro_read_bytes(&in);
        if (!hl_view_equal(hl_cursor_bytes(&in, SYNC_SIZE), out->header.sync) || in.failed || count < 0)
            return hl_fail(err, HL_CORRUPT, "the Avro container file is cut short or damaged");
    }
    return HL_OK;
}

hl_status hl_avro_container_decode(hl_view file, json_t **out, hl_error *err)
{
    container parts = {0};
    hl_buf inflated = {0};
    *out = NULL;
    hl_status status = split(file, &parts, err);
    if (status != HL_OK)
        return status;
    if (hl_view_equal(parts.header.codec, hl_view_of("deflate"))) {
        status = hl_inflate(parts.first_block, HL_DEFLATE_BARE, MAX_INFLATED_BYTES, &inflated, err);
        parts.first_block = hl_buf_view(&inflated);
    } else if (!hl_view_equal(parts.header.codec, hl_view_of("null"))) {
        status = hl_fail(err, HL_UNSUPPORTED, "the Avro container file is compressed with %.*s, not deflate",
                         HL_VIEW_ARGS(parts.header.codec));
    }
    if (status == HL_OK)
        status = hl_avro_value_decode(parts.header.schema, parts.first_block, out, err);
    if (status == HL_BAD_INPUT) /* The schema came from the file. */
        status = err->status = HL_CORRUPT;
    hl_buf_free(&inflated);
    return status;
}

hl_status hl_avro_container_encode(hl_view schema_json, const json_t *value, hl_buf *out, hl_error *err)
{
    hl_buf record = {0};
    hl_status status = hl_avro_value_encode(schema_json, value, &record, err);
    if (status == HL_OK) {
        char sync[HL_UUID_LENGTH + 1];
        hl_uuid_new(sync);
        hl_buf_append_text(out, MAGIC);
        hl_avro_append_long(out, 1);
        hl_avro_append_bytes(out, hl_view_of(SCHEMA_KEY));
        hl_avro_append_bytes(out, schema_json);
        hl_avro_append_long(out, 0);
        hl_buf_append(out, sync, SYNC_SIZE);
        hl_avro_append_long(out, 1);
        hl_avro_append_bytes(out, hl_buf_view(&record));
        hl_buf_append(out, sync, SYNC_SIZE);
    }
    hl_buf_free(&record);
    return status;
}
