#include "stream/load/text.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define PIECE_BYTES (256 * HL_KIB)

struct hl_text_file {
    int fd;
    uint64_t offset;
    bool has_ended;
    hl_buf raw; /* Read from the file; used up to `raw_used`. */
    size_t raw_used;

    z_stream *gzip;
    ZSTD_DStream *zstd;
    bool is_within_frame;

    const char *encoding; /* NULL for UTF-8. */
    iconv_t converter;
    hl_buf unpacked; /* Waiting to be converted, or to be handed out first. */
    uint64_t line;
};

static hl_status read_raw(hl_text_file *text, hl_buf *out, hl_error *err)
{
    size_t start = out->size;
    hl_status status = text->has_ended ? HL_OK : hl_load_file_read(text->fd, PIECE_BYTES, out, err);
    text->offset += out->size - start;
    text->has_ended = out->size - start < PIECE_BYTES;
    return status;
}

/* These use what they can of `raw`, and return what is wrong, or NULL. A file may be several frames in a row. */

static const char *step_gzip(hl_text_file *text, hl_buf *out)
{
    z_stream *stream = text->gzip;
    stream->next_in = (Bytef *)text->raw.data + text->raw_used;
    stream->avail_in = (uInt)(text->raw.size - text->raw_used);
    stream->next_out = (Bytef *)hl_buf_reserve(out, PIECE_BYTES);
    stream->avail_out = PIECE_BYTES;
    int result = inflate(stream, Z_NO_FLUSH);
    text->raw_used = text->raw.size - stream->avail_in;
    out->size += PIECE_BYTES - stream->avail_out;
    text->is_within_frame = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        result = inflateReset(stream);
    return result == Z_OK || result == Z_BUF_ERROR ? NULL : zError(result);
}

static const char *step_zstd(hl_text_file *text, hl_buf *out)
{
    ZSTD_inBuffer from = {text->raw.data, text->raw.size, text->raw_used};
    ZSTD_outBuffer to = {hl_buf_reserve(out, PIECE_BYTES), PIECE_BYTES, 0};
    size_t result = ZSTD_decompressStream(text->zstd, &to, &from);
    text->raw_used = from.pos;
    out->size += to.pos;
    text->is_within_frame = result != 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static hl_status read_unpacked(hl_text_file *text, hl_buf *out, hl_error *err)
{
    if (!text->gzip && !text->zstd)
        return read_raw(text, out, err);
    for (size_t start = out->size; out->size == start;) {
        if (text->raw_used == text->raw.size) {
            text->raw_used = text->raw.size = 0;
            hl_status status = read_raw(text, &text->raw, err);
            if (status != HL_OK || (!text->raw.size && !text->is_within_frame))
                return status;
        }
        const char *problem = text->gzip ? step_gzip(text, out) : step_zstd(text, out);
        if (!problem && !text->raw.size && out->size == start && text->is_within_frame)
            problem = "it is cut short";
        if (problem)
            return hl_fail(err, HL_BAD_INPUT, "the compressed file is damaged: %s", problem);
    }
    return HL_OK;
}

static hl_status convert(hl_text_file *text, bool is_last, hl_buf *out, hl_error *err)
{
    char *from = text->unpacked.data;
    size_t left = text->unpacked.size;
    size_t room = 4 * left + 16;
    char *start = hl_buf_reserve(out, room);
    char *to = start;
    bool is_bad = iconv(text->converter, &from, &left, &to, &room) == (size_t)-1 && (errno == EILSEQ || is_last);
    out->size += (size_t)(to - start);
    for (const char *at = start; at < to; at++)
        text->line += *at == '\n';
    if (is_bad)
        return hl_fail(err, HL_BAD_INPUT, "line %" PRIu64 ": it is not valid %s", text->line + 1, text->encoding);
    memmove(text->unpacked.data, from, left);
    text->unpacked.size = left;
    return HL_OK;
}

hl_status hl_text_file_read(hl_text_file *text, hl_buf *out, hl_error *err)
{
    if (!text->encoding && !text->unpacked.size)
        return read_unpacked(text, out, err);
    if (!text->encoding) {
        hl_buf_append_view(out, hl_buf_view(&text->unpacked));
        hl_buf_free(&text->unpacked);
        return HL_OK;
    }
    hl_status status = HL_OK;
    bool is_last = false;
    for (size_t start = out->size; status == HL_OK && out->size == start && !is_last;) {
        size_t waiting = text->unpacked.size;
        status = read_unpacked(text, &text->unpacked, err);
        is_last = text->unpacked.size == waiting;
        if (status == HL_OK)
            status = convert(text, is_last, out, err);
    }
    return status;
}

static bool begins_with(const hl_buf *bytes, const char *mark)
{
    return bytes->size >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

static hl_status start_unpacking(hl_text_file *text, hl_error *err)
{
    hl_status status = read_raw(text, &text->raw, err);
    if (status != HL_OK)
        return status;
    if (begins_with(&text->raw, "\x1f\x8b")) {
        text->gzip = hl_new(z_stream);
        HL_ASSERT(inflateInit2(text->gzip, MAX_WBITS + 16) == Z_OK);
    } else if (begins_with(&text->raw, "\x28\xb5\x2f\xfd")) {
        text->zstd = ZSTD_createDStream();
        HL_ASSERT(text->zstd);
    } else {
        text->unpacked = text->raw;
        text->raw = (hl_buf){0};
        return HL_OK;
    }
    return read_unpacked(text, &text->unpacked, err);
}

static hl_status start_converting(hl_text_file *text, const char *encoding, hl_error *err)
{
    if (!encoding && (begins_with(&text->unpacked, "\xff\xfe") || begins_with(&text->unpacked, "\xfe\xff")))
        encoding = "UTF-16";
    if (!encoding)
        return HL_OK;
    /* A suffix such as //IGNORE would have iconv drop what it cannot convert. */
    bool is_name = *encoding && !strchr(encoding, '/');
    text->converter = is_name ? iconv_open("UTF-8", encoding) : NULL;
    if (!is_name || (intptr_t)text->converter == -1)
        return hl_fail(err, HL_BAD_OPTION, "unknown --encoding '%s'; try GBK, UTF-16 or WINDOWS-1252", encoding);
    text->encoding = encoding;
    return HL_OK;
}

hl_status hl_text_file_open(const hl_load_file *file, const char *encoding, hl_text_file **out, hl_error *err)
{
    hl_text_file *text = hl_new(hl_text_file);
    hl_status status = hl_load_file_open(file, &text->fd, err);
    if (status == HL_OK)
        status = start_unpacking(text, err);
    if (status == HL_OK)
        status = start_converting(text, encoding, err);
    if (status != HL_OK)
        hl_text_file_free(text);
    *out = status == HL_OK ? text : NULL;
    return status;
}

bool hl_text_file_is_plain(const hl_text_file *text)
{
    return !text->gzip && !text->zstd && !text->encoding;
}

uint64_t hl_text_file_offset(const hl_text_file *text)
{
    return text->offset;
}

void hl_text_file_free(hl_text_file *text)
{
    if (!text)
        return;
    if (text->fd >= 0)
        close(text->fd);
    if (text->gzip)
        inflateEnd(text->gzip);
    if (text->encoding)
        iconv_close(text->converter);
    free(text->gzip);
    ZSTD_freeDStream(text->zstd);
    hl_buf_free(&text->raw);
    hl_buf_free(&text->unpacked);
    free(text);
}
