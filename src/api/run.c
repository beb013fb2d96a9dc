#include "hoodlet/unstable/run.h"

#include "base/log.h"
#include "stream/stream.h"

const char *hl_log_pipeline(void)
{
    return hl_log_current_scope() ? hl_log_current_scope()->name : NULL;
}

hl_status hl_run(const hl_run_pipeline *pipelines, size_t count, const hl_options *options, hl_run_observer observer,
                 void *context, hl_error *err)
{
    return hl_stream_run(pipelines, count, options, observer, context, err);
}
