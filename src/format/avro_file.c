#include "format/avro_file.h"

#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "format/avro.h"
#include "format/avro_header.h"
#include "format/avro_read.h"
#include "format/inflate.h"

#define MAX_HEADER_BYTES (4 * HL_MIB)
#define MAX_BLOCK_BYTES (64 * HL_MIB)

enum {
    SYNC_SIZE = 16,
    CHECKSUM_SIZE = 4,
};

typedef hl_status (*codec)(hl_view packed, hl_buf *out, hl_error *err);

struct hl_avro_file {
    hl_input *input;
    uint64_t offset;
    char sync[SYNC_SIZE];
    codec unpack;
    hl_avro_schema types;
    hl_field schema;
    hl_avro_decoder *decoder;
    hl_buf packed;
    hl_buf block;
    hl_cursor unread; /* Of `block`. */
    int64_t unread_count;
    HL_VEC(hl_view) records;
};

static hl_status damaged(hl_error *err)
{
    return hl_fail(err, HL_CORRUPT, "the Avro file is cut short or damaged, or has a block of more than 64 MiB");
}

static hl_status unpack_nothing(hl_view packed, hl_buf *out, hl_error *err)
{
    (void)err;
    hl_buf_append_view(out, packed);
    return HL_OK;
}

static hl_status unpack_deflate(hl_view packed, hl_buf *out, hl_error *err)
{
    return hl_inflate(packed, HL_DEFLATE_BARE, MAX_BLOCK_BYTES, out, err);
}

static hl_status unpack_snappy(hl_view packed, hl_buf *out, hl_error *err)
{
    hl_cursor in = hl_cursor_over(packed);
    hl_view body = hl_cursor_bytes(&in, packed.size - HL_MIN(packed.size, CHECKSUM_SIZE));
    size_t size = 0;
    if (snappy_uncompressed_length(body.data, body.size, &size) != SNAPPY_OK || size > MAX_BLOCK_BYTES ||
        snappy_uncompress(body.data, body.size, hl_buf_reserve(out, size), &size) != SNAPPY_OK ||
        crc32_z(0, (const Bytef *)out->data, size) != hl_cursor_be32(&in))
        return damaged(err);
    out->size = size;
    return HL_OK;
}

static hl_status unpack_zstandard(hl_view packed, hl_buf *out, hl_error *err)
{
    /* Java's writer does not say how much a frame holds. */
    unsigned long long bound = ZSTD_getFrameContentSize(packed.data, packed.size);
    size_t room = HL_MIN(bound, MAX_BLOCK_BYTES);
    size_t size = ZSTD_decompress(hl_buf_reserve(out, room), room, packed.data, packed.size);
    if (ZSTD_isError(size))
        return damaged(err);
    out->size = size;
    return HL_OK;
}

static hl_status choose_codec(hl_view name, codec *out, hl_error *err)
{
    static const struct {
        const char *name;
        codec unpack;
    } codecs[] = {
        {"null", unpack_nothing},
        {"deflate", unpack_deflate},
        {"snappy", unpack_snappy},
        {"zstandard", unpack_zstandard},
    };
    for (size_t i = 0; i < HL_COUNT(codecs); i++) {
        *out = codecs[i].unpack;
        if (hl_view_equal(name, hl_view_of(codecs[i].name)))
            return HL_OK;
    }
    return hl_fail(err, HL_UNSUPPORTED, "the Avro file is compressed with %.*s, not deflate, snappy or zstandard",
                   HL_VIEW_ARGS(name));
}

static hl_status read_header(hl_avro_file *file, hl_view head, hl_error *err)
{
    hl_avro_header header;
    hl_cursor in = hl_cursor_over(head);
    hl_status status = hl_avro_header_read(&in, &header, err);
    if (status != HL_OK)
        return status;
    if (in.failed)
        return damaged(err);
    memcpy(file->sync, header.sync.data, SYNC_SIZE);
    file->offset = head.size - in.left;
    status = choose_codec(header.codec, &file->unpack, err);
    if (status == HL_OK)
        status = hl_avro_schema_load_record(header.schema, &file->types, err);
    if (status == HL_OK)
        status = hl_avro_schema_parse(header.schema, &file->schema, err);
    if (status == HL_OK)
        status = hl_avro_decoder_new(header.schema, &file->schema, &file->decoder, err);
    return status;
}

hl_status hl_avro_file_open(hl_input *input, hl_avro_file **out, hl_error *err)
{
    hl_avro_file *file = hl_new(hl_avro_file);
    file->input = input;
    hl_status status = hl_input_append(input, 0, HL_MIN(input->size, MAX_HEADER_BYTES), &file->packed, err);
    if (status == HL_OK)
        status = read_header(file, hl_buf_view(&file->packed), err);
    if (status != HL_OK)
        hl_avro_file_free(file);
    *out = status == HL_OK ? file : NULL;
    return status;
}

const hl_field *hl_avro_file_schema(const hl_avro_file *file)
{
    return &file->schema;
}

static hl_status read_block(hl_avro_file *file, hl_error *err)
{
    char head[2 * HL_AVRO_MAX_LONG_SIZE];
    uint64_t left = file->input->size - file->offset;
    size_t head_size = HL_MIN(left, sizeof head);
    hl_status status = hl_input_read(file->input, file->offset, head, head_size, err);
    if (status != HL_OK)
        return status;
    hl_cursor in = hl_cursor_over(hl_view_at(head, head_size));
    file->unread_count = hl_cursor_zigzag(&in);
    uint64_t size = (uint64_t)hl_cursor_zigzag(&in);
    head_size -= in.left;
    if (in.failed || (uint64_t)file->unread_count > MAX_BLOCK_BYTES || size > MAX_BLOCK_BYTES ||
        head_size + size + SYNC_SIZE > left)
        return damaged(err);

    file->packed.size = file->block.size = 0;
    status = hl_input_append(file->input, file->offset + head_size, size + SYNC_SIZE, &file->packed, err);
    file->offset += head_size + size + SYNC_SIZE;
    if (status == HL_OK && memcmp(file->packed.data + size, file->sync, SYNC_SIZE) != 0)
        status = damaged(err);
    if (status == HL_OK)
        status = file->unpack(hl_view_at(file->packed.data, size), &file->block, err);
    file->unread = hl_cursor_over(hl_buf_view(&file->block));
    return status;
}

hl_status hl_avro_file_next(hl_avro_file *file, hl_batch *out, hl_error *err)
{
    hl_cursor *in = &file->unread;
    while (!file->unread_count && !in->left && file->offset < file->input->size) {
        hl_status status = read_block(file, err);
        if (status != HL_OK)
            return status;
    }
    /* A block does not say where its records end. */
    const char *first = in->at;
    for (file->records.count = 0; file->unread_count && file->records.count < HL_BATCH_ROWS; file->unread_count--) {
        const char *start = in->at;
        if ((size_t)(start - first) >= HL_BATCH_BYTES)
            break;
        hl_avro_skip(in, file->types.root);
        hl_vec_push(&file->records, hl_view_at(start, (size_t)(in->at - start)));
    }
    if (in->failed || (in->left && !file->unread_count))
        return damaged(err);
    return hl_avro_decode(file->decoder, file->records.items, file->records.count, out, err);
}

uint64_t hl_avro_file_offset(const hl_avro_file *file)
{
    return file->offset;
}

void hl_avro_file_free(hl_avro_file *file)
{
    if (!file)
        return;
    hl_avro_decoder_free(file->decoder);
    hl_avro_schema_free(&file->types);
    hl_field_free(&file->schema);
    hl_buf_free(&file->packed);
    hl_buf_free(&file->block);
    hl_vec_free(&file->records);
    free(file);
}
