#include "hoodlet/output.h"

#include <errno.h>

#include "hoodlet/unstable/text.h"
#include "output/print.h"
#include "output/printable.h"

hl_status hl_rows_print(struct ArrowArrayStream *rows, const hl_options *options, int fd, hl_error *err)
{
    hl_destination destination = hl_destination_of_fd(fd);
    hl_stream_reader reader;
    hl_status status = hl_stream_reader_open(rows, &reader, err);
    if (status == HL_OK)
        status = hl_print(&reader, options, &destination, err);
    hl_stream_reader_free(&reader);
    hl_output_close(destination.output);
    return status;
}

void hl_rows_error(struct ArrowArrayStream *rows, hl_error *err)
{
    hl_stream_failure(rows, EIO, err);
}

char *hl_text_printable(const char *text)
{
    hl_buf printable = {0};
    hl_printable_append(hl_view_of(text), SIZE_MAX, &printable);
    return hl_buf_take_text(&printable);
}
