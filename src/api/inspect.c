#include "hoodlet/inspect.h"

#include "stream/kafka/table_lag.h"

hl_status hl_inspect_table(const char *location, const hl_options *options, struct ArrowArrayStream *out, hl_error *err)
{
    return hl_report_run(hl_report_table_and_lag, location, options, NULL, out, err);
}

hl_status hl_inspect_timeline(const char *location, const hl_options *options, const char *instant,
                              struct ArrowArrayStream *out, hl_error *err)
{
    return hl_report_run(hl_report_timeline, location, options, instant, out, err);
}

hl_status hl_inspect_files(const char *location, const hl_options *options, struct ArrowArrayStream *out, hl_error *err)
{
    return hl_report_run(hl_report_files, location, options, NULL, out, err);
}

hl_status hl_inspect_log(const char *location, const hl_options *options, const char *log, struct ArrowArrayStream *out,
                         hl_error *err)
{
    return hl_report_run(hl_report_log, location, options, log, out, err);
}
