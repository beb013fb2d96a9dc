#include "hoodlet/read.h"

#include "read/row_stream.h"

hl_status hl_read(const char *location, const hl_options *options, struct ArrowArrayStream *out, hl_error *err)
{
    return hl_row_stream_open(location, options, out, err);
}
