#include "hoodlet/ingest.h"

#include "stream/stream.h"

hl_status hl_ingest(const char *location, const hl_options *options, hl_ingest_observer observer, void *context,
                    hl_error *err)
{
    return hl_stream_ingest(location, options, observer, context, err);
}

hl_status hl_ingest_console(const hl_options *options, int fd, hl_ingest_observer observer, void *context,
                            hl_error *err)
{
    return hl_stream_to_console(options, fd, observer, context, err);
}

hl_status hl_ingest_dry_run(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                            hl_error *err)
{
    return hl_stream_dry_run(location, options, out, err);
}
