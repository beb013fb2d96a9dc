#include "base/local_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"

bool hl_fd_read_at(int fd, uint64_t offset, void *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(fd, (char *)out + done, size - done, (off_t)(offset + done)));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool hl_fd_write(int fd, hl_view bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, bytes.data + done, bytes.size - done));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

hl_status hl_local_file_read(const char *path, size_t limit, hl_buf *out, hl_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return hl_fail_errno(err, "cannot open %s", path);
    hl_status status = HL_OK;
    size_t start = out->size;
    for (ssize_t got = 1; status == HL_OK && got > 0;) {
        got = TEMP_FAILURE_RETRY(read(fd, hl_buf_reserve(out, 64 * HL_KIB), 64 * HL_KIB));
        out->size += (size_t)HL_MAX(got, 0);
        if (got < 0)
            status = hl_fail_errno(err, "cannot read %s", path);
        else if (out->size - start > limit)
            status = hl_fail(err, HL_BAD_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
    }
    close(fd);
    return status;
}

const char *hl_spill_dir(void)
{
    const char *dir = getenv("TMPDIR");
    return dir && *dir ? dir : "/tmp";
}

hl_status hl_spill_append(hl_spill *spill, hl_view bytes, hl_error *err)
{
    if (!spill->is_open) {
        char *path = hl_path_join(hl_spill_dir(), "hoodlet-spill-XXXXXX");
        spill->fd = mkostemp(path, O_CLOEXEC);
        spill->is_open = spill->fd >= 0;
        if (spill->is_open)
            unlink(path);
        free(path);
    }
    if (!spill->is_open || !hl_fd_write(spill->fd, bytes))
        return hl_fail(err, HL_IO, "cannot write a spill file in %s (set TMPDIR to use another folder): %s",
                       hl_spill_dir(), strerror(errno));
    spill->size += bytes.size;
    return HL_OK;
}

hl_status hl_spill_read(const hl_spill *spill, uint64_t offset, void *out, size_t size, hl_error *err)
{
    if (!hl_fd_read_at(spill->fd, offset, out, size))
        return hl_fail_errno(err, "cannot read a spill file in %s", hl_spill_dir());
    return HL_OK;
}

void hl_spill_free(hl_spill *spill)
{
    if (spill->is_open)
        close(spill->fd);
    *spill = (hl_spill){0};
}
