#include "hoodlet/ingest.h"

#include "stream/stream.h"

hl_status hl_ingest(const char *location, const hl_options *options, hl_ingest_observer observer, void *context,
                    hl_error *err)
{
    return hl_stream_ingest(location, options, observer, context, err);
}
