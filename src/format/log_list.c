/* Finding the blocks of a log file. */

#include "base/cursor.h"
#include "base/text.h"
#include "format/log_layout.h"

/* Most headers fit, so the read that checks the end of one block also brings the header of the next. */
#define READ_AHEAD_BYTES (16 * HL_KIB)
#define MAX_SEARCH_BYTES (4 * HL_MIB)
#define MAX_HEADER_BYTES (64 * HL_MIB)

enum {
    LENGTH_SIZE = sizeof(uint64_t),
};

/* A cursor over a file. Reading past `end` sets `failed` and gives zeroes; so does a failure of the storage, which
 * stays in `status`. */
typedef struct file_cursor {
    hl_input *file;
    uint64_t at;
    uint64_t end;
    bool failed;
    hl_buf window;
    uint64_t window_offset;
    hl_status status;
    hl_error *err;
} file_cursor;

static void seek(file_cursor *in, uint64_t at, uint64_t end)
{
    in->at = at;
    in->end = end;
    in->failed = false;
}

/* Borrowed until the next call. */
static hl_view take(file_cursor *in, uint64_t size)
{
    in->failed = in->failed || in->status != HL_OK || size > in->end - in->at;
    if (!in->failed && (in->at < in->window_offset || in->at + size > in->window_offset + in->window.size)) {
        uint64_t ahead = HL_MIN(size + READ_AHEAD_BYTES, in->file->size - in->at);
        in->window.size = 0;
        in->window_offset = in->at;
        in->status = hl_input_append(in->file, in->at, ahead, &in->window, in->err);
        in->failed = in->status != HL_OK;
    }
    if (in->failed || size == 0)
        return hl_view_of("");
    hl_view bytes = hl_view_at(in->window.data + (in->at - in->window_offset), size);
    in->at += size;
    return bytes;
}

static uint32_t take_be32(file_cursor *in)
{
    hl_cursor bytes = hl_cursor_over(take(in, sizeof(uint32_t)));
    return hl_cursor_be32(&bytes);
}

static uint64_t take_be64(file_cursor *in)
{
    hl_cursor bytes = hl_cursor_over(take(in, sizeof(uint64_t)));
    return hl_cursor_be64(&bytes);
}

/* Like Java, this counts a tail that is shorter than the magic as the end of the file. */
static bool takes_magic_or_end(file_cursor *in)
{
    return hl_view_equal(take(in, HL_LOG_MAGIC_SIZE), hl_view_of(HL_LOG_MAGIC)) || in->failed;
}

/* The file's size if there is none. */
static uint64_t find_magic(file_cursor *in, uint64_t from)
{
    const uint64_t size = in->file->size;
    /* Small at first, so that many short corrupt blocks cost no more than one long one. */
    size_t step = HL_KIB;
    while (in->status == HL_OK && from + HL_LOG_MAGIC_SIZE <= size) {
        seek(in, from, size);
        hl_view bytes = take(in, HL_MIN(step, size - from));
        const char *found = memmem(bytes.data, bytes.size, HL_LOG_MAGIC, HL_LOG_MAGIC_SIZE);
        if (found)
            return from + (uint64_t)(found - bytes.data);
        from += step - (HL_LOG_MAGIC_SIZE - 1);
        step = HL_MIN(step * 4, MAX_SEARCH_BYTES);
    }
    return size;
}

/* What a block says of itself, which counts only if the block is whole. */
typedef struct block_head {
    uint32_t version;
    uint32_t type;
    uint32_t highest_key;
    bool is_readable;
} block_head;

static block_head read_head(file_cursor *in, hl_log_block *block)
{
    block_head head = {0};
    head.version = take_be32(in);
    head.type = take_be32(in);
    uint32_t count = take_be32(in);
    for (uint32_t i = 0; i < count && !in->failed && head.highest_key < HL_HEADER_COUNT; i++) {
        uint32_t key = take_be32(in);
        uint32_t size = take_be32(in);
        in->failed = in->failed || size > MAX_HEADER_BYTES || i > HL_HEADER_COUNT;
        hl_view text = take(in, size);
        if (in->failed)
            break;
        head.highest_key = HL_MAX(head.highest_key, key);
        if (key < HL_HEADER_COUNT && !block->headers[key])
            block->headers[key] = hl_text_of_view(text);
    }
    block->content_size = take_be64(in);
    block->content_offset = in->at;
    /* The footer's count and the last length follow. */
    uint64_t left = in->end - in->at;
    head.is_readable =
        !in->failed && block->content_size <= left && left - block->content_size >= sizeof(uint32_t) + LENGTH_SIZE;
    return head;
}

static hl_status check_head(const block_head *head, hl_error *err)
{
    if (head->version != HL_LOG_FORMAT_VERSION)
        return hl_fail(err, HL_UNSUPPORTED, "its format version, %" PRIu32 ", is unknown", head->version);
    if (head->type > HL_BLOCK_CDC)
        return hl_fail(err, HL_UNSUPPORTED, "its type, %" PRIu32 ", is unknown", head->type);
    if (head->highest_key >= HL_HEADER_COUNT)
        return hl_fail(err, HL_UNSUPPORTED, "its header key %" PRIu32 " is unknown", head->highest_key);
    if (!head->is_readable)
        return hl_fail(err, HL_CORRUPT, "its header or content does not fit in it");
    return HL_OK;
}

/* Java's test of a block that ends at `end`: both lengths agree, and another block or the file's end follows. */
static bool is_whole(file_cursor *in, uint64_t offset, uint64_t end)
{
    seek(in, end - LENGTH_SIZE, in->file->size);
    return take_be64(in) == end - offset - LENGTH_SIZE && takes_magic_or_end(in);
}

/* At `block->offset` is the magic, or a tail too short to be it. */
static hl_status read_block(file_cursor *in, hl_log_block *block)
{
    const uint64_t file_size = in->file->size;
    seek(in, block->offset, file_size);
    (void)take(in, HL_LOG_MAGIC_SIZE);
    uint64_t length = take_be64(in);
    bool fits = !in->failed && length >= LENGTH_SIZE && length <= file_size - in->at;
    if (fits)
        in->end = in->at + length;
    uint64_t end = in->end;
    block_head head = read_head(in, block);

    if (fits && is_whole(in, block->offset, end) && in->status == HL_OK) {
        block->type = (hl_block_type)head.type;
        block->size = end - block->offset;
        return hl_log_locate_error(check_head(&head, in->err), in->file, block->offset, in->err);
    }
    block->type = HL_BLOCK_CORRUPT;
    block->size = find_magic(in, block->offset + HL_LOG_MAGIC_SIZE) - block->offset;
    block->content_offset = block->offset;
    block->content_size = 0;
    return in->status;
}

static void free_headers(hl_log_block *block)
{
    for (size_t i = 0; i < HL_HEADER_COUNT; i++)
        free(block->headers[i]);
}

hl_status hl_log_list_blocks(hl_input *file, hl_log_blocks *out, hl_error *err)
{
    file_cursor in = {.file = file, .end = file->size, .err = err};
    hl_status status = HL_OK;
    if (!takes_magic_or_end(&in))
        status =
            hl_fail(err, HL_CORRUPT, "%s is not a Hudi log file: byte 0 does not begin " HL_LOG_MAGIC, file->location);
    for (uint64_t offset = 0; status == HL_OK && offset < file->size;) {
        hl_log_block block = {.offset = offset};
        status = read_block(&in, &block);
        if (status == HL_OK)
            hl_vec_push(out, block);
        else
            free_headers(&block);
        offset += block.size;
    }
    hl_buf_free(&in.window);
    return status;
}

void hl_log_blocks_free(hl_log_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        free_headers(&blocks->items[i]);
    hl_vec_free(blocks);
}
