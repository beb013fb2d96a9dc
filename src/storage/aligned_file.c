#include "storage/aligned_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/local_file.h"

#define PIECE_BYTES (256 * HL_KIB)

static bool put(hl_aligned_file *file, hl_view bytes)
{
    if (!file->failure && !hl_fd_write(file->fd, bytes))
        file->failure = errno;
    errno = file->failure;
    return !file->failure;
}

bool hl_aligned_file_write(hl_aligned_file *file, hl_view bytes)
{
    hl_buf *held = &file->held;
    size_t filling = held->size ? HL_MIN(PIECE_BYTES - held->size, bytes.size) : 0;
    size_t direct = (bytes.size - filling) / PIECE_BYTES * PIECE_BYTES;
    hl_buf_append(held, bytes.data, filling);
    if (held->size == PIECE_BYTES) {
        put(file, hl_buf_view(held));
        held->size = 0;
    }
    hl_buf_append(held, bytes.data + filling + direct, bytes.size - filling - direct);
    return put(file, hl_view_at(bytes.data + filling, direct));
}

bool hl_aligned_file_flush(hl_aligned_file *file)
{
    bool is_written = put(file, hl_buf_view(&file->held));
    hl_buf_free(&file->held);
    return is_written;
}

void hl_aligned_file_close(hl_aligned_file *file)
{
    close(file->fd);
    hl_buf_free(&file->held);
}
