#include "hoodlet/unstable/generate.h"

#include "stream/stream.h"

hl_status hl_generate(const char *kind, const hl_options *options, hl_lines_handler handler, void *context,
                      hl_error *err)
{
    return hl_stream_generate(kind, options, handler, context, err);
}
