/* The records of a data block, a window at a time. */

#include "base/cursor.h"
#include "format/hfile.h"
#include "format/log_layout.h"

/* A small window stays in the processor's cache; wide rows need a larger one to make a batch worth its upkeep. */
#define SMALLEST_WINDOW (256 * HL_KIB)
#define LARGEST_WINDOW HL_MIB

enum {
    RECORDS_IN_WINDOW = 1024
};

struct hl_log_records {
    hl_input *file;
    uint64_t block_offset;
    hl_input *content;
    size_t total;

    hl_hfile *hfile; /* If set, the rest is unused. */

    size_t remaining;
    uint64_t unread_offset; /* In the content: the first byte that is not yet in the window. */
    hl_buf window;
    size_t consumed; /* Of the window. */
    HL_VEC(hl_view) views;
};

/* It grows for a record that is larger. */
static uint64_t window_bytes(const hl_log_records *records)
{
    uint64_t mean_size = records->content->size / HL_MAX(records->total, 1);
    return HL_MAX(HL_MIN(mean_size, LARGEST_WINDOW / RECORDS_IN_WINDOW) * RECORDS_IN_WINDOW, SMALLEST_WINDOW);
}

/* Moves on until the window has `size` bytes that are not consumed. */
static hl_status fill(hl_log_records *records, uint64_t size, hl_error *err)
{
    size_t kept = records->window.size - records->consumed;
    uint64_t unread = records->content->size - records->unread_offset;
    if (size <= kept)
        return HL_OK;
    if (size - kept > unread)
        return hl_fail(err, HL_CORRUPT, "its records run past its end");
    if (kept)
        memmove(records->window.data, records->window.data + records->consumed, kept);
    records->window.size = kept;
    records->consumed = 0;
    uint64_t wanted = HL_MIN(HL_MAX(size, window_bytes(records)) - kept, unread);
    uint64_t offset = records->unread_offset;
    records->unread_offset += wanted;
    return hl_input_append(records->content, offset, wanted, &records->window, err);
}

static hl_cursor unconsumed(const hl_log_records *records)
{
    return hl_cursor_over(
        hl_view_at(records->window.data + records->consumed, records->window.size - records->consumed));
}

static hl_status open_avro(hl_log_records *records, hl_error *err)
{
    /* Only the prefix is read, as many callers want no more than the count. */
    const size_t prefix_size = 2 * sizeof(uint32_t);
    if (records->content->size < prefix_size)
        return hl_fail(err, HL_CORRUPT, "its records run past its end");
    hl_status status = hl_input_append(records->content, 0, prefix_size, &records->window, err);
    if (status != HL_OK)
        return status;
    hl_cursor in = unconsumed(records);
    uint32_t version = hl_cursor_be32(&in);
    records->total = records->remaining = hl_cursor_be32(&in);
    records->unread_offset = records->consumed = prefix_size;
    if (version < HL_CONTENT_KRYO_KEYS || version > HL_CONTENT_AVRO)
        return hl_fail(err, HL_UNSUPPORTED, "its content version, %" PRIu32 ", is unknown", version);
    if (records->total > (records->content->size - prefix_size) / sizeof(uint32_t))
        return hl_fail(err, HL_CORRUPT, "it is too small for the %zu records that it claims", records->total);
    return HL_OK;
}

hl_status hl_log_records_open(hl_input *file, const hl_log_block *block, hl_log_records **out, hl_error *err)
{
    HL_ASSERT(block->type == HL_BLOCK_AVRO || block->type == HL_BLOCK_CDC || block->type == HL_BLOCK_HFILE);
    hl_log_records *records = hl_new(hl_log_records);
    records->file = file;
    records->block_offset = block->offset;
    records->content = hl_input_of_range(file, block->content_offset, block->content_size);
    hl_status status =
        block->type == HL_BLOCK_HFILE ? hl_hfile_open(records->content, &records->hfile, err) : open_avro(records, err);
    if (status != HL_OK) {
        hl_log_records_free(records);
        records = NULL;
    }
    *out = records;
    return hl_log_locate_error(status, file, block->offset, err);
}

size_t hl_log_records_total(const hl_log_records *records)
{
    return records->hfile ? hl_hfile_count(records->hfile) : records->total;
}

static hl_status fill_with_next_record(hl_log_records *records, hl_error *err)
{
    hl_status status = fill(records, sizeof(uint32_t), err);
    if (status != HL_OK)
        return status;
    hl_cursor in = unconsumed(records);
    return fill(records, sizeof(uint32_t) + hl_cursor_be32(&in), err);
}

static hl_status next_avro(hl_log_records *records, hl_record_run *out, hl_error *err)
{
    if (records->remaining == 0) {
        bool is_at_end = records->consumed == records->window.size && records->unread_offset == records->content->size;
        return is_at_end
                   ? HL_OK
                   : hl_fail(err, HL_CORRUPT, "it holds more than the %zu records that it claims", records->total);
    }
    hl_status status = fill_with_next_record(records, err);
    if (status != HL_OK)
        return status;

    const size_t most = HL_MIN(records->remaining, HL_BATCH_ROWS);
    hl_vec_reserve(&records->views, most);
    hl_view *views = records->views.items;
    hl_cursor in = unconsumed(records);
    size_t count = 0;
    size_t left = in.left;
    while (count < most) {
        views[count] = hl_cursor_bytes(&in, hl_cursor_be32(&in));
        if (in.failed) /* The rest of this record is in the next window. */
            break;
        left = in.left;
        count++;
    }
    records->consumed = records->window.size - left;
    records->remaining -= count;
    *out = (hl_record_run){.records = views, .count = count};
    return HL_OK;
}

hl_status hl_log_records_next(hl_log_records *records, hl_record_run *out, hl_error *err)
{
    hl_hfile_cells cells = {0};
    hl_status status;
    *out = (hl_record_run){0};
    if (records->hfile) {
        status = hl_hfile_next(records->hfile, &cells, err);
        *out = (hl_record_run){.records = cells.values, .keys = cells.keys, .count = cells.count};
    } else {
        status = next_avro(records, out, err);
    }
    return hl_log_locate_error(status, records->file, records->block_offset, err);
}

void hl_log_records_free(hl_log_records *records)
{
    if (!records)
        return;
    hl_hfile_free(records->hfile);
    hl_input_close(records->content);
    hl_buf_free(&records->window);
    hl_vec_free(&records->views);
    free(records);
}
