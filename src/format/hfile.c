#include "format/hfile.h"

#include <inttypes.h>
#include <zlib.h>

#include "base/cursor.h"
#include "columns/column.h"
#include "format/hfile_layout.h"
#include "format/inflate.h"

enum {
    MIN_CELL_SIZE = 11,
    MAX_DEFLATE_RATIO = 1032,
    MAX_INDEX_LEVELS = 16,
};

typedef HL_VEC(hl_view) views;

/* A block of data or of the index, with the keys in it. */
typedef struct block {
    bool is_loaded;
    uint64_t offset;
    uint64_t end;
    char magic[HL_HFILE_MAGIC_SIZE];
    hl_buf bytes;
    hl_view data; /* In `bytes`. */
    views keys;
    views values; /* In an index, each begins with the offset of a block. */
} block;

struct hl_hfile {
    hl_input *file;
    uint64_t trailer[HL_TRAILER_FIELD_COUNT];
    hl_buf packed;
    block *index; /* One for each level, the root first; NULL until the first seek. */
    block cells;
    size_t position; /* In `cells`. */
    uint64_t next_block;
    uint64_t cells_seen; /* Meaningless after a seek. */
};

static void read_trailer_fields(hl_cursor *in, uint64_t *trailer)
{
    while (in->left) {
        uint64_t tag = hl_cursor_varint(in);
        uint64_t value = hl_cursor_varint(in);
        if (tag % 8 == HL_PROTOBUF_BYTES)
            (void)hl_cursor_bytes(in, value);
        else if (tag % 8 != HL_PROTOBUF_VARINT)
            hl_cursor_fail(in);
        else if (tag / 8 < HL_TRAILER_FIELD_COUNT)
            trailer[tag / 8] = value;
    }
}

static hl_status read_trailer(hl_hfile *hfile, hl_error *err)
{
    char trailer[HL_HFILE_TRAILER_SIZE];
    const uint64_t file_size = hfile->file->size;
    if (file_size < sizeof trailer)
        return hl_fail(err, HL_CORRUPT, "the HFile is too short to have a trailer");
    hl_status status = hl_input_read(hfile->file, file_size - sizeof trailer, trailer, sizeof trailer, err);
    if (status != HL_OK)
        return status;

    /* The minor version is the top byte, and the writers differ in it. */
    hl_cursor version = hl_cursor_over(hl_view_at(trailer + sizeof trailer - sizeof(uint32_t), sizeof(uint32_t)));
    uint32_t major = hl_cursor_be32(&version) & 0xffffff;
    hl_cursor in = hl_cursor_over(hl_view_at(trailer, sizeof trailer));
    if (!hl_view_equal(hl_cursor_bytes(&in, HL_HFILE_MAGIC_SIZE), hl_view_of(HL_HFILE_TRAILER_MAGIC)) ||
        major != HL_HFILE_MAJOR_VERSION)
        return hl_fail(err, HL_CORRUPT, "the HFile does not end in a trailer of version %d", HL_HFILE_MAJOR_VERSION);
    hl_cursor fields = hl_cursor_over(hl_cursor_bytes(&in, hl_cursor_varint(&in)));
    read_trailer_fields(&fields, hfile->trailer);
    if (in.failed || fields.failed)
        return hl_fail(err, HL_CORRUPT, "the HFile's trailer is damaged");
    const uint64_t codec = hfile->trailer[HL_TRAILER_CODEC];
    if (codec != HL_HFILE_CODEC_GZIP && codec != HL_HFILE_CODEC_NONE)
        return hl_fail(err, HL_UNSUPPORTED, "the HFile is compressed with HBase's codec %" PRIu64 ", not gzip", codec);
    uint64_t room = (file_size - sizeof trailer) * (codec == HL_HFILE_CODEC_GZIP ? MAX_DEFLATE_RATIO : 1);
    if (hl_hfile_count(hfile) > room / MIN_CELL_SIZE)
        return hl_fail(err, HL_CORRUPT, "the HFile is too small for the %zu cells that it claims",
                       hl_hfile_count(hfile));
    if (hl_hfile_count(hfile) == 0 && hfile->trailer[HL_TRAILER_ROOT_COUNT] > 0)
        return hl_fail(err, HL_CORRUPT, "the HFile has more than the 0 cells that it claims");
    return HL_OK;
}

hl_status hl_hfile_open(hl_input *file, hl_hfile **out, hl_error *err)
{
    hl_hfile *hfile = hl_new(hl_hfile);
    hfile->file = file;
    hfile->trailer[HL_TRAILER_CODEC] = HL_HFILE_CODEC_NONE;
    hl_status status = read_trailer(hfile, err);
    hfile->next_block = hfile->trailer[HL_TRAILER_FIRST_DATA_BLOCK];
    if (status != HL_OK) {
        hl_hfile_free(hfile);
        hfile = NULL;
    }
    *out = hfile;
    return status;
}

size_t hl_hfile_count(const hl_hfile *hfile)
{
    return hfile->trailer[HL_TRAILER_CELL_COUNT];
}

static bool is_kind(const block *self, const char *magic)
{
    return memcmp(self->magic, magic, sizeof self->magic) == 0;
}

static hl_status fail_as_damaged(const block *self, hl_error *err)
{
    return hl_fail(err, HL_CORRUPT, "the HFile's block at its byte %" PRIu64 " is damaged", self->offset);
}

/* `stored` is a whole block, and `rest` its header after the sizes. Other writers use gzip, which checks itself. */
static bool are_checksums_right(hl_view stored, hl_cursor rest)
{
    (void)hl_cursor_be64(&rest);
    if (hl_cursor_byte(&rest) != HL_HFILE_CHECKSUM_CRC32)
        return true;
    const size_t chunk = hl_cursor_be32(&rest);
    hl_cursor sums = hl_cursor_over(stored);
    hl_cursor checked = hl_cursor_over(hl_cursor_bytes(&sums, hl_cursor_be32(&rest)));
    while (checked.left && chunk && !sums.failed) {
        hl_view bytes = hl_cursor_bytes(&checked, HL_MIN(chunk, checked.left));
        if (hl_cursor_be32(&sums) != crc32_z(0, (const Bytef *)bytes.data, bytes.size))
            return false;
    }
    return !sums.failed && !sums.left;
}

static hl_status read_block(hl_hfile *hfile, uint64_t offset, block *out, hl_error *err)
{
    const bool is_gzip = hfile->trailer[HL_TRAILER_CODEC] == HL_HFILE_CODEC_GZIP;
    char header[HL_HFILE_HEADER_SIZE];
    out->is_loaded = false;
    out->offset = offset;
    out->keys.count = out->values.count = out->bytes.size = hfile->packed.size = 0;
    hl_status status = hl_input_read(hfile->file, offset, header, sizeof header, err);
    if (status != HL_OK)
        return status;
    hl_cursor in = hl_cursor_over(hl_view_at(header, sizeof header));
    hl_cursor_copy(&in, out->magic, sizeof out->magic);
    const uint32_t stored_size = hl_cursor_be32(&in); /* Checksums included, which follow the data. */
    const uint32_t raw_size = hl_cursor_be32(&in);
    out->end = offset + sizeof header + stored_size;

    hl_buf *stored = is_gzip ? &hfile->packed : &out->bytes;
    hl_buf_append(stored, header, sizeof header);
    status = hl_input_append(hfile->file, offset + sizeof header, stored_size, stored, err);
    if (status != HL_OK)
        return status;
    out->data = hl_view_at(stored->data + sizeof header, stored_size);
    if (is_gzip) {
        status = hl_inflate(out->data, HL_DEFLATE_GZIP, raw_size, &out->bytes, err);
        out->data = hl_buf_view(&out->bytes);
    }
    if (status == HL_OK && (out->data.size < raw_size || (!is_gzip && !are_checksums_right(hl_buf_view(stored), in))))
        return fail_as_damaged(out, err);
    out->data.size = raw_size;
    return status;
}

/* The row key comes first in a cell's key; Hudi uses nothing of the rest. */
static void add_entry(block *self, hl_cursor *in, hl_view cell_key, hl_view value)
{
    hl_cursor key = hl_cursor_over(cell_key);
    size_t row_size = (size_t)hl_cursor_byte(&key) << 8;
    row_size |= hl_cursor_byte(&key);
    hl_vec_push(&self->keys, hl_cursor_bytes(&key, row_size));
    hl_vec_push(&self->values, value);
    if (key.failed)
        hl_cursor_fail(in);
}

static void parse_cells(block *self, hl_cursor *in)
{
    while (in->left) {
        uint32_t key_size = hl_cursor_be32(in);
        uint32_t value_size = hl_cursor_be32(in);
        hl_view key = hl_cursor_bytes(in, key_size);
        add_entry(self, in, key, hl_cursor_bytes(in, value_size));
        if (hl_cursor_byte(in) != 0) /* The sequence number. */
            hl_cursor_fail(in);
    }
}

/* Hadoop's variable integer: itself if it is small, else a byte that counts the bytes to follow. */
static uint64_t read_hadoop_length(hl_cursor *in)
{
    const uint8_t first = hl_cursor_byte(in);
    if (first <= INT8_MAX)
        return first;
    const unsigned width = HL_HADOOP_LENGTH_BASE - first;
    if (width == 0 || width > sizeof(uint32_t))
        hl_cursor_fail(in);
    uint64_t length = 0;
    for (unsigned i = 0; i < width && !in->failed; i++)
        length = length << 8 | hl_cursor_byte(in);
    return length;
}

#define INDEX_VALUE_SIZE (sizeof(uint64_t) + sizeof(uint32_t))

static void parse_root(block *self, hl_cursor *in, uint64_t count)
{
    for (uint64_t i = 0; i < count && !in->failed; i++) {
        hl_view place = hl_cursor_bytes(in, INDEX_VALUE_SIZE);
        add_entry(self, in, hl_cursor_bytes(in, read_hadoop_length(in)), place);
    }
}

/* Below the root, the entries follow a list of where each one begins. */
static void parse_lower_index(block *self, hl_cursor *in)
{
    uint64_t count = hl_cursor_be32(in);
    hl_cursor starts = hl_cursor_over(hl_cursor_bytes(in, (count + 1) * sizeof(uint32_t)));
    for (uint64_t i = 0, start = hl_cursor_be32(&starts); i < count && !in->failed; i++) {
        uint64_t end = hl_cursor_be32(&starts);
        hl_view place = hl_cursor_bytes(in, INDEX_VALUE_SIZE);
        add_entry(self, in, hl_cursor_bytes(in, end - start - INDEX_VALUE_SIZE), place);
        start = end;
    }
}

/* A block of any other kind, such as one of HBase's filters, is left without keys. */
static hl_status load_block(hl_hfile *hfile, uint64_t offset, block *out, hl_error *err)
{
    if (out->is_loaded && out->offset == offset)
        return HL_OK;
    hl_status status = read_block(hfile, offset, out, err);
    if (status != HL_OK)
        return status;
    hl_cursor in = hl_cursor_over(out->data);
    if (out == &hfile->cells && is_kind(out, HL_HFILE_DATA_MAGIC))
        parse_cells(out, &in);
    else if (out == hfile->index && is_kind(out, HL_HFILE_ROOT_MAGIC))
        parse_root(out, &in, hfile->trailer[HL_TRAILER_ROOT_COUNT]);
    else if (out != &hfile->cells && (is_kind(out, HL_HFILE_INNER_MAGIC) || is_kind(out, HL_HFILE_LEAF_MAGIC)))
        parse_lower_index(out, &in);
    /* Only under a root of several levels does anything follow the entries. */
    bool has_more = out == hfile->index && in.left && hfile->trailer[HL_TRAILER_INDEX_LEVELS] == 1;
    out->is_loaded = !in.failed && !has_more;
    if (out->is_loaded)
        return HL_OK;
    out->keys.count = 0;
    return fail_as_damaged(out, err);
}

static void free_block(block *self)
{
    hl_buf_free(&self->bytes);
    hl_vec_free(&self->keys);
    hl_vec_free(&self->values);
}

static hl_view read_protobuf_bytes(hl_cursor *in)
{
    if (hl_cursor_varint(in) % 8 != HL_PROTOBUF_BYTES)
        hl_cursor_fail(in);
    return hl_cursor_bytes(in, hl_cursor_varint(in));
}

static bool find_info(hl_view info, const char *name, hl_buf *out)
{
    hl_cursor in = hl_cursor_over(info);
    (void)hl_cursor_bytes(&in, strlen(HL_HFILE_PROTOBUF_MAGIC));
    hl_cursor pairs = hl_cursor_over(hl_cursor_bytes(&in, hl_cursor_varint(&in)));
    while (pairs.left) {
        hl_cursor pair = hl_cursor_over(read_protobuf_bytes(&pairs));
        if (hl_view_equal(read_protobuf_bytes(&pair), hl_view_of(name))) {
            hl_buf_append_view(out, read_protobuf_bytes(&pair));
            return !pair.failed;
        }
    }
    return false;
}

hl_status hl_hfile_read_info(hl_hfile *hfile, const char *name, hl_buf *out, hl_error *err)
{
    block info = {0};
    hl_status status = read_block(hfile, hfile->trailer[HL_TRAILER_INFO_OFFSET], &info, err);
    if (status == HL_OK && (!is_kind(&info, HL_HFILE_INFO_MAGIC) || !find_info(info.data, name, out)))
        status = hl_fail(err, HL_CORRUPT, "the HFile's file info has no %s", name);
    free_block(&info);
    return status;
}

static hl_status check_count(const hl_hfile *hfile, bool is_at_end, hl_error *err)
{
    const size_t claimed = hl_hfile_count(hfile);
    if (hfile->index || hfile->cells_seen == claimed || (hfile->cells_seen < claimed && !is_at_end))
        return HL_OK;
    return hl_fail(err, HL_CORRUPT, "the HFile has %s than the %zu cells that it claims",
                   hfile->cells_seen < claimed ? "fewer" : "more", claimed);
}

hl_status hl_hfile_next(hl_hfile *hfile, hl_hfile_cells *out, hl_error *err)
{
    block *cells = &hfile->cells;
    *out = (hl_hfile_cells){0};
    while (hfile->position >= cells->keys.count) {
        if (hl_hfile_count(hfile) == 0 || hfile->next_block > hfile->trailer[HL_TRAILER_LAST_DATA_BLOCK])
            return check_count(hfile, true, err);
        hl_status status = load_block(hfile, hfile->next_block, cells, err);
        hfile->cells_seen += cells->keys.count;
        if (status == HL_OK)
            status = check_count(hfile, false, err);
        if (status != HL_OK)
            return status;
        hfile->position = 0;
        hfile->next_block = cells->end;
    }
    size_t count = HL_MIN(cells->keys.count - hfile->position, HL_BATCH_ROWS);
    *out = (hl_hfile_cells){cells->keys.items + hfile->position, cells->values.items + hfile->position, count};
    hfile->position += count;
    return HL_OK;
}

size_t hl_views_count_below(const hl_view *sorted, size_t count, hl_view key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (hl_view_compare(sorted[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An entry's key is above every key of the blocks before it, and at most the first of its own. */
static uint64_t block_for(const block *index, hl_view key)
{
    size_t entry = hl_views_count_below(index->keys.items, index->keys.count, key);
    if (entry > 0 && (entry == index->keys.count || !hl_view_equal(index->keys.items[entry], key)))
        entry--;
    hl_cursor place = hl_cursor_over(index->values.items[entry]);
    return hl_cursor_be64(&place);
}

hl_status hl_hfile_seek(hl_hfile *hfile, hl_view key, hl_error *err)
{
    const uint64_t levels = hfile->trailer[HL_TRAILER_INDEX_LEVELS];
    if (hl_hfile_count(hfile) == 0)
        return HL_OK;
    if (levels == 0 || levels > MAX_INDEX_LEVELS)
        return hl_fail(err, HL_CORRUPT, "the HFile claims an index of %" PRIu64 " levels", levels);
    if (!hfile->index)
        hfile->index = hl_alloc(levels, sizeof *hfile->index);
    uint64_t offset = hfile->trailer[HL_TRAILER_ROOT_OFFSET];
    for (size_t level = 0; level <= levels; level++) {
        block *each = level < levels ? &hfile->index[level] : &hfile->cells;
        hl_status status = load_block(hfile, offset, each, err);
        if (status != HL_OK || each->keys.count == 0)
            return status != HL_OK ? status : fail_as_damaged(each, err);
        if (level < levels)
            offset = block_for(each, key);
    }
    hfile->position = hl_views_count_below(hfile->cells.keys.items, hfile->cells.keys.count, key);
    hfile->next_block = hfile->cells.end;
    return HL_OK;
}

void hl_hfile_free(hl_hfile *hfile)
{
    if (!hfile)
        return;
    for (size_t level = 0; hfile->index && level < hfile->trailer[HL_TRAILER_INDEX_LEVELS]; level++)
        free_block(&hfile->index[level]);
    free(hfile->index);
    free_block(&hfile->cells);
    hl_buf_free(&hfile->packed);
    free(hfile);
}
