/* The index has one level however large the file is, because Hudi 0.15's own reader knows no other. It then takes about
 * a thousandth of the data. */

#include "format/hfile_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"
#include "format/avro_wire.h"
#include "format/bloom.h"
#include "format/hfile_layout.h"

/* A look-up reads and inflates one block. */
#define BLOCK_BYTES (64 * HL_KIB)
#define CHECKSUM_CHUNK_BYTES (16 * HL_KIB)
#define BLOOM_FALSE_POSITIVE_RATE 0.01
#define BLOOM_BLOCK_NAME "bloomFilter"

/* HBase loads the class by name. Its own is relocated in some of Hudi's bundles, and this one is in all. */
#define COMPARATOR "org.apache.hudi.io.storage.HoodieHBaseKVComparator"

/* Follows the row key in a cell's key: no column family, the latest timestamp, and the type Put. */
static const char key_suffix[] = {0, 0x7f, -1, -1, -1, -1, -1, -1, -1, 4};

#define NO_BLOCK UINT64_MAX

enum {
    MINOR_VERSION = 3,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    GZIP_MEMORY_LEVEL = 8,
};

struct hl_hfile_writer {
    hl_output *output;
    uint64_t start;
    char *schema_json;
    z_stream *gzip; /* NULL if blocks are stored as they are. */
    hl_bloom *bloom;
    hl_column unfiltered_keys; /* Of the open block. */

    hl_buf cells; /* The open block. */
    hl_buf stored;
    hl_buf index;
    hl_buf first_key;
    hl_buf last_key;
    uint64_t key_bytes;
    uint64_t value_bytes;
    uint64_t trailer[HL_TRAILER_FIELD_COUNT];
};

hl_hfile_writer *hl_hfile_writer_new(hl_output *output, const hl_hfile_settings *settings)
{
    hl_hfile_writer *writer = hl_new(hl_hfile_writer);
    writer->output = output;
    writer->start = output->size;
    writer->schema_json = hl_text_copy(settings->schema_json);
    writer->trailer[HL_TRAILER_FIRST_DATA_BLOCK] = writer->trailer[HL_TRAILER_LAST_DATA_BLOCK] = NO_BLOCK;
    writer->trailer[HL_TRAILER_INDEX_LEVELS] = 1;
    writer->trailer[HL_TRAILER_CODEC] = settings->is_compressed ? HL_HFILE_CODEC_GZIP : HL_HFILE_CODEC_NONE;
    if (settings->is_compressed) {
        writer->gzip = hl_new(z_stream);
        int result = deflateInit2(writer->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                                  Z_DEFAULT_STRATEGY);
        HL_ASSERT(result == Z_OK);
    }
    if (settings->is_base_file) {
        writer->bloom = hl_bloom_new(settings->expected_count, BLOOM_FALSE_POSITIVE_RATE);
        writer->unfiltered_keys = hl_column_of(HL_TYPE_STRING);
    }
    return writer;
}

static uint64_t position(const hl_hfile_writer *writer)
{
    return writer->output->size - writer->start;
}

static void append_gzip(z_stream *gzip, hl_view raw, hl_buf *out)
{
    deflateReset(gzip);
    gzip->next_in = (const Bytef *)raw.data;
    gzip->avail_in = (uInt)raw.size;
    gzip->avail_out = (uInt)deflateBound(gzip, raw.size);
    gzip->next_out = (Bytef *)hl_buf_reserve(out, gzip->avail_out);
    int result = deflate(gzip, Z_FINISH);
    HL_ASSERT(result == Z_STREAM_END);
    out->size += gzip->total_out;
}

/* `previous` is where the last block of the same kind begins. */
static hl_status write_block(hl_hfile_writer *writer, const char *magic, uint64_t previous, hl_view raw, hl_error *err)
{
    hl_buf *block = &writer->stored;
    block->size = 0;
    hl_buf_extend(block, HL_HFILE_HEADER_SIZE);
    if (writer->gzip)
        append_gzip(writer->gzip, raw, block);
    else
        hl_buf_append_view(block, raw);
    const size_t checked = block->size;
    const size_t chunks = (checked + CHECKSUM_CHUNK_BYTES - 1) / CHECKSUM_CHUNK_BYTES;

    block->size = 0;
    hl_buf_append_text(block, magic);
    hl_buf_append_be32(block, (uint32_t)(checked - HL_HFILE_HEADER_SIZE + chunks * sizeof(uint32_t)));
    hl_buf_append_be32(block, (uint32_t)raw.size);
    hl_buf_append_be64(block, previous);
    hl_buf_append_byte(block, HL_HFILE_CHECKSUM_CRC32);
    hl_buf_append_be32(block, CHECKSUM_CHUNK_BYTES);
    hl_buf_append_be32(block, (uint32_t)checked);
    block->size = checked;
    for (size_t at = 0; at < checked; at += CHECKSUM_CHUNK_BYTES)
        hl_buf_append_be32(
            block, (uint32_t)crc32_z(0, (const Bytef *)block->data + at, HL_MIN(checked - at, CHECKSUM_CHUNK_BYTES)));
    writer->trailer[HL_TRAILER_RAW_BYTES] += HL_HFILE_HEADER_SIZE + raw.size;
    return writer->output->write(writer->output, hl_buf_view(block), err);
}

static size_t cell_key_size(hl_view row_key)
{
    return sizeof(uint16_t) + row_key.size + sizeof key_suffix;
}

static void append_cell_key(hl_buf *out, hl_view row_key)
{
    hl_avro_put_unscaled(hl_buf_extend(out, sizeof(uint16_t)), (hl_int128)row_key.size, sizeof(uint16_t));
    hl_buf_append_view(out, row_key);
    hl_buf_append(out, key_suffix, sizeof key_suffix);
}

/* The key's length is Hadoop's variable integer: itself if it is small, else a byte that counts the bytes to follow. */
static void append_index_entry(hl_buf *index, uint64_t offset, size_t block_size, hl_view key)
{
    hl_buf_append_be64(index, offset);
    hl_buf_append_be32(index, (uint32_t)block_size);
    size_t width = key.size > UINT8_MAX ? 2 : 1;
    if (key.size > INT8_MAX)
        hl_buf_append_byte(index, HL_HADOOP_LENGTH_BASE - (int)width);
    hl_avro_put_unscaled(hl_buf_extend(index, width), (hl_int128)key.size, width);
    hl_buf_append_view(index, key);
}

static hl_status end_data_block(hl_hfile_writer *writer, hl_error *err)
{
    uint64_t *trailer = writer->trailer;
    const uint64_t offset = position(writer);
    hl_status status =
        write_block(writer, HL_HFILE_DATA_MAGIC, trailer[HL_TRAILER_LAST_DATA_BLOCK], hl_buf_view(&writer->cells), err);
    hl_cursor first_cell = hl_cursor_over(hl_buf_view(&writer->cells));
    uint32_t key_size = hl_cursor_be32(&first_cell);
    (void)hl_cursor_be32(&first_cell);
    append_index_entry(&writer->index, offset, writer->stored.size, hl_cursor_bytes(&first_cell, key_size));
    trailer[HL_TRAILER_FIRST_DATA_BLOCK] = 0;
    trailer[HL_TRAILER_LAST_DATA_BLOCK] = offset;
    trailer[HL_TRAILER_ROOT_COUNT]++;
    writer->cells.size = 0;
    if (writer->bloom) {
        hl_bloom_add(writer->bloom, &writer->unfiltered_keys);
        hl_column_truncate(&writer->unfiltered_keys, 0);
    }
    return status;
}

hl_status hl_hfile_writer_add(hl_hfile_writer *writer, hl_view key, hl_view value, hl_error *err)
{
    if (key.size > HL_HFILE_MAX_KEY_SIZE)
        return hl_fail(err, HL_BAD_INPUT, "the key that begins '%.*s' has %zu bytes; an HFile takes at most %d",
                       HL_VIEW_ARGS(key), key.size, HL_HFILE_MAX_KEY_SIZE);
    if (value.size > INT32_MAX / 2)
        return hl_fail(err, HL_BAD_INPUT, "the value of '%.*s' has %zu bytes, too many for an HFile", HL_VIEW_ARGS(key),
                       value.size);
    if (writer->trailer[HL_TRAILER_CELL_COUNT]++ == 0)
        hl_buf_append_view(&writer->first_key, key);
    else
        HL_ASSERT(hl_view_compare(hl_buf_view(&writer->last_key), key) < 0);
    writer->last_key.size = 0;
    hl_buf_append_view(&writer->last_key, key);
    if (writer->bloom)
        hl_column_append_view(&writer->unfiltered_keys, key);

    hl_buf_append_be32(&writer->cells, (uint32_t)cell_key_size(key));
    hl_buf_append_be32(&writer->cells, (uint32_t)value.size);
    append_cell_key(&writer->cells, key);
    hl_buf_append_view(&writer->cells, value);
    hl_buf_append_byte(&writer->cells, 0); /* The sequence number. */
    writer->key_bytes += cell_key_size(key);
    writer->value_bytes += value.size;
    return writer->cells.size >= BLOCK_BYTES ? end_data_block(writer, err) : HL_OK;
}

static void append_protobuf_bytes(hl_buf *out, unsigned field, hl_view bytes)
{
    hl_avro_append_varint(out, field * 8 + HL_PROTOBUF_BYTES);
    hl_avro_append_varint(out, bytes.size);
    hl_buf_append_view(out, bytes);
}

static void add_info(hl_buf *pairs, const char *name, hl_view value)
{
    hl_buf pair = {0};
    append_protobuf_bytes(&pair, 1, hl_view_of(name));
    append_protobuf_bytes(&pair, 2, value);
    append_protobuf_bytes(pairs, 1, hl_buf_view(&pair));
    hl_buf_free(&pair);
}

static void add_info_number(hl_buf *pairs, const char *name, uint64_t number, size_t width)
{
    char bytes[sizeof number];
    hl_avro_put_unscaled(bytes, number, width);
    add_info(pairs, name, hl_view_at(bytes, width));
}

static hl_status write_info(hl_hfile_writer *writer, const hl_properties *bloom, hl_error *err)
{
    const uint64_t count = writer->trailer[HL_TRAILER_CELL_COUNT];
    hl_buf pairs = {0};
    hl_buf bytes = {0};
    /* These two say that every cell ends with a sequence number, and that all of those are 0. */
    add_info_number(&pairs, "KEY_VALUE_VERSION", 1, sizeof(uint32_t));
    add_info_number(&pairs, "MAX_MEMSTORE_TS_KEY", 0, sizeof(uint64_t));
    add_info_number(&pairs, "hfile.AVG_KEY_LEN", writer->key_bytes / HL_MAX(count, 1), sizeof(uint32_t));
    add_info_number(&pairs, "hfile.AVG_VALUE_LEN", writer->value_bytes / HL_MAX(count, 1), sizeof(uint32_t));
    add_info_number(&pairs, "hfile.CREATE_TIME_TS", 0, sizeof(uint64_t));
    if (count) {
        append_cell_key(&bytes, hl_buf_view(&writer->last_key));
        add_info(&pairs, "hfile.LASTKEY", hl_buf_view(&bytes));
    }
    add_info(&pairs, "schema", hl_view_of(writer->schema_json));
    if (writer->bloom) {
        add_info(&pairs, "bloomFilterTypeCode", hl_view_of(hl_properties_get(bloom, HL_BLOOM_TYPE_KEY)));
        add_info(&pairs, "minRecordKey", hl_buf_view(&writer->first_key));
        add_info(&pairs, "maxRecordKey", hl_buf_view(&writer->last_key));
    }
    bytes.size = 0;
    hl_buf_append_text(&bytes, HL_HFILE_PROTOBUF_MAGIC);
    hl_avro_append_varint(&bytes, pairs.size);
    hl_buf_append_view(&bytes, hl_buf_view(&pairs));
    writer->trailer[HL_TRAILER_INFO_OFFSET] = position(writer);
    hl_status status = write_block(writer, HL_HFILE_INFO_MAGIC, NO_BLOCK, hl_buf_view(&bytes), err);
    hl_buf_free(&bytes);
    hl_buf_free(&pairs);
    return status;
}

static hl_status write_indexes(hl_hfile_writer *writer, const hl_properties *bloom, hl_error *err)
{
    hl_buf meta_index = {0};
    hl_status status = HL_OK;
    if (writer->bloom) {
        const uint64_t offset = position(writer);
        status = write_block(writer, HL_HFILE_META_MAGIC, NO_BLOCK,
                             hl_view_of(hl_properties_get(bloom, HL_BLOOM_FILTER_KEY)), err);
        append_index_entry(&meta_index, offset, writer->stored.size, hl_view_of(BLOOM_BLOCK_NAME));
        writer->trailer[HL_TRAILER_META_COUNT] = 1;
    }
    const uint64_t root = writer->trailer[HL_TRAILER_ROOT_OFFSET] = position(writer);
    writer->trailer[HL_TRAILER_INDEX_BYTES] = writer->index.size;
    if (status == HL_OK)
        status = write_block(writer, HL_HFILE_ROOT_MAGIC, NO_BLOCK, hl_buf_view(&writer->index), err);
    if (status == HL_OK)
        status = write_block(writer, HL_HFILE_ROOT_MAGIC, root, hl_buf_view(&meta_index), err);
    hl_buf_free(&meta_index);
    return status;
}

static hl_status write_trailer(hl_hfile_writer *writer, hl_error *err)
{
    hl_buf fields = {0};
    for (unsigned field = 1; field < HL_TRAILER_FIELD_COUNT; field++) {
        if (field == HL_TRAILER_COMPARATOR) {
            append_protobuf_bytes(&fields, field, hl_view_of(COMPARATOR));
        } else {
            hl_avro_append_varint(&fields, field * 8 + HL_PROTOBUF_VARINT);
            hl_avro_append_varint(&fields, writer->trailer[field]);
        }
    }
    hl_buf *trailer = &writer->stored;
    trailer->size = 0;
    memset(hl_buf_reserve(trailer, HL_HFILE_TRAILER_SIZE), 0, HL_HFILE_TRAILER_SIZE);
    hl_buf_append_text(trailer, HL_HFILE_TRAILER_MAGIC);
    hl_avro_append_varint(trailer, fields.size);
    hl_buf_append_view(trailer, hl_buf_view(&fields));
    trailer->size = HL_HFILE_TRAILER_SIZE - sizeof(uint32_t);
    hl_buf_append_be32(trailer, MINOR_VERSION << 24 | HL_HFILE_MAJOR_VERSION);
    hl_buf_free(&fields);
    return writer->output->write(writer->output, hl_buf_view(trailer), err);
}

hl_status hl_hfile_writer_finish(hl_hfile_writer *writer, hl_error *err)
{
    hl_properties bloom = {0};
    hl_status status = writer->cells.size ? end_data_block(writer, err) : HL_OK;
    if (writer->bloom)
        hl_bloom_to_footer(writer->bloom, &bloom);
    if (status == HL_OK)
        status = write_indexes(writer, &bloom, err);
    if (status == HL_OK)
        status = write_info(writer, &bloom, err);
    hl_properties_free(&bloom);
    return status == HL_OK ? write_trailer(writer, err) : status;
}

void hl_hfile_writer_free(hl_hfile_writer *writer)
{
    if (!writer)
        return;
    if (writer->gzip)
        deflateEnd(writer->gzip);
    free(writer->gzip);
    hl_bloom_free(writer->bloom);
    hl_column_free(&writer->unfiltered_keys);
    hl_buf_free(&writer->cells);
    hl_buf_free(&writer->stored);
    hl_buf_free(&writer->index);
    hl_buf_free(&writer->first_key);
    hl_buf_free(&writer->last_key);
    free(writer->schema_json);
    free(writer);
}
