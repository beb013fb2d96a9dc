#include "format/hfile.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "columns/column.h"
#include "format/inflate.h"

#define TRAILER_MAGIC "TRABLK\"$"
#define DATA_MAGIC "DATABLK*"

enum {
    MAGIC_SIZE = 8,
    TRAILER_SIZE = 4096,
    BLOCK_HEADER_SIZE = 33,
    MAJOR_VERSION = 3,
    MIN_CELL_SIZE = 11,
    MAX_DEFLATE_RATIO = 1032,
};

/* Fields of the trailer, which is a Protobuf message. */
enum {
    FIELD_CELL_COUNT = 7,
    FIELD_FIRST_DATA_BLOCK = 9,
    FIELD_LAST_DATA_BLOCK = 10,
    FIELD_CODEC = 12,
};

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2,
};

enum {
    CODEC_GZIP = 1,
    CODEC_NONE = 2,
};

struct hl_hfile {
    hl_input *file;
    uint64_t codec;
    uint64_t count;
    uint64_t remaining;
    uint64_t next_block;
    uint64_t last_data_block;
    hl_buf stored;
    hl_buf inflated;
    hl_cursor cells; /* What is left of the current block. */
    HL_VEC(hl_view) keys;
    HL_VEC(hl_view) values;
};

static void read_trailer_fields(hl_cursor *in, hl_hfile *hfile)
{
    while (in->left) {
        uint64_t tag = hl_cursor_varint(in);
        uint64_t value = hl_cursor_varint(in);
        if (tag % 8 == WIRE_BYTES)
            (void)hl_cursor_bytes(in, value);
        else if (tag % 8 != WIRE_VARINT)
            hl_cursor_fail(in);
        else if (tag / 8 == FIELD_CELL_COUNT)
            hfile->count = hfile->remaining = value;
        else if (tag / 8 == FIELD_FIRST_DATA_BLOCK)
            hfile->next_block = value;
        else if (tag / 8 == FIELD_LAST_DATA_BLOCK)
            hfile->last_data_block = value;
        else if (tag / 8 == FIELD_CODEC)
            hfile->codec = value;
    }
}

static hl_status read_trailer(hl_hfile *hfile, hl_error *err)
{
    char trailer[TRAILER_SIZE];
    const uint64_t file_size = hfile->file->size;
    if (file_size < sizeof trailer)
        return hl_fail(err, HL_CORRUPT, "the HFile is too short to have a trailer");
    hl_status status = hl_input_read(hfile->file, file_size - sizeof trailer, trailer, sizeof trailer, err);
    if (status != HL_OK)
        return status;

    /* The minor version is the top byte, and the two writers differ in it. */
    hl_cursor version = hl_cursor_over(hl_view_at(trailer + sizeof trailer - sizeof(uint32_t), sizeof(uint32_t)));
    uint32_t major = hl_cursor_be32(&version) & 0xffffff;
    hl_cursor in = hl_cursor_over(hl_view_at(trailer, sizeof trailer));
    if (!hl_view_equal(hl_cursor_bytes(&in, MAGIC_SIZE), hl_view_of(TRAILER_MAGIC)) || major != MAJOR_VERSION)
        return hl_fail(err, HL_CORRUPT, "the HFile does not end in a trailer of version %d", MAJOR_VERSION);
    hl_cursor fields = hl_cursor_over(hl_cursor_bytes(&in, hl_cursor_varint(&in)));
    read_trailer_fields(&fields, hfile);
    if (in.failed || fields.failed)
        return hl_fail(err, HL_CORRUPT, "the HFile's trailer is damaged");
    if (hfile->codec != CODEC_GZIP && hfile->codec != CODEC_NONE)
        return hl_fail(err, HL_UNSUPPORTED, "the HFile is compressed with HBase's codec %" PRIu64 ", not gzip",
                       hfile->codec);
    uint64_t room = (file_size - sizeof trailer) * (hfile->codec == CODEC_GZIP ? MAX_DEFLATE_RATIO : 1);
    if (hfile->count > room / MIN_CELL_SIZE)
        return hl_fail(err, HL_CORRUPT, "the HFile is too small for the %" PRIu64 " cells that it claims",
                       hfile->count);
    return HL_OK;
}

hl_status hl_hfile_open(hl_input *file, hl_hfile **out, hl_error *err)
{
    hl_hfile *hfile = hl_new(hl_hfile);
    hfile->file = file;
    hfile->codec = CODEC_NONE;
    hl_status status = read_trailer(hfile, err);
    if (status != HL_OK) {
        hl_hfile_free(hfile);
        hfile = NULL;
    }
    *out = hfile;
    return status;
}

size_t hl_hfile_count(const hl_hfile *hfile)
{
    return hfile->count;
}

/* Leaves `cells` empty if the next block is one of the index or filter blocks that lie among the data. */
static hl_status read_block(hl_hfile *hfile, hl_error *err)
{
    char header[BLOCK_HEADER_SIZE];
    const uint64_t offset = hfile->next_block;
    if (offset > hfile->last_data_block)
        return hl_fail(err, HL_CORRUPT, "the HFile has fewer than the %" PRIu64 " cells that it claims", hfile->count);
    hl_status status = hl_input_read(hfile->file, offset, header, sizeof header, err);
    if (status != HL_OK)
        return status;
    hl_cursor in = hl_cursor_over(hl_view_at(header, sizeof header));
    bool is_data = hl_view_equal(hl_cursor_bytes(&in, MAGIC_SIZE), hl_view_of(DATA_MAGIC));
    uint32_t stored_size = hl_cursor_be32(&in); /* Checksums included, which follow the data. */
    uint32_t raw_size = hl_cursor_be32(&in);
    hfile->next_block = offset + sizeof header + stored_size;
    if (!is_data)
        return HL_OK;

    hfile->stored.size = hfile->inflated.size = 0;
    status = hl_input_append(hfile->file, offset + sizeof header, stored_size, &hfile->stored, err);
    if (status == HL_OK && hfile->codec == CODEC_GZIP)
        status = hl_inflate(hl_buf_view(&hfile->stored), HL_DEFLATE_GZIP, raw_size, &hfile->inflated, err);
    if (status != HL_OK)
        return status;
    const hl_buf *raw = hfile->codec == CODEC_GZIP ? &hfile->inflated : &hfile->stored;
    if (raw->size < raw_size)
        return hl_fail(err, HL_CORRUPT, "the HFile's block at its byte %" PRIu64 " is cut short", offset);
    hfile->cells = hl_cursor_over(hl_view_at(raw->data, raw_size));
    return HL_OK;
}

static bool read_cell(hl_cursor *in, hl_view *row_key, hl_view *value)
{
    uint32_t key_size = hl_cursor_be32(in);
    uint32_t value_size = hl_cursor_be32(in);
    /* The row key comes first in the cell's key; Hudi uses nothing of the rest. */
    hl_cursor key = hl_cursor_over(hl_cursor_bytes(in, key_size));
    size_t row_size = (size_t)hl_cursor_byte(&key) << 8;
    row_size |= hl_cursor_byte(&key);
    *row_key = hl_cursor_bytes(&key, row_size);
    *value = hl_cursor_bytes(in, value_size);
    uint8_t sequence_number = hl_cursor_byte(in);
    return !in->failed && !key.failed && sequence_number == 0;
}

hl_status hl_hfile_next(hl_hfile *hfile, hl_hfile_cells *out, hl_error *err)
{
    *out = (hl_hfile_cells){0};
    if (hfile->remaining == 0) {
        if (hfile->cells.left || (hfile->count && hfile->next_block <= hfile->last_data_block))
            return hl_fail(err, HL_CORRUPT, "the HFile has more than the %" PRIu64 " cells that it claims",
                           hfile->count);
        return HL_OK;
    }
    while (!hfile->cells.left) {
        hl_status status = read_block(hfile, err);
        if (status != HL_OK)
            return status;
    }
    const size_t most = HL_MIN(hfile->remaining, HL_BATCH_ROWS);
    hl_vec_reserve(&hfile->keys, most);
    hl_vec_reserve(&hfile->values, most);
    size_t count = 0;
    for (; count < most && hfile->cells.left; count++)
        if (!read_cell(&hfile->cells, &hfile->keys.items[count], &hfile->values.items[count]))
            return hl_fail(err, HL_CORRUPT, "cell %" PRIu64 " of the HFile is damaged",
                           hfile->count - hfile->remaining + count);
    hfile->remaining -= count;
    *out = (hl_hfile_cells){hfile->keys.items, hfile->values.items, count};
    return HL_OK;
}

void hl_hfile_free(hl_hfile *hfile)
{
    if (!hfile)
        return;
    hl_buf_free(&hfile->stored);
    hl_buf_free(&hfile->inflated);
    hl_vec_free(&hfile->keys);
    hl_vec_free(&hfile->values);
    free(hfile);
}
