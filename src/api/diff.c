#include "services/diff.h"

hl_status hl_diff(const char *location_a, const char *location_b, const hl_options *options,
                  struct ArrowArrayStream *out, hl_diff_summary *summary, hl_error *err)
{
    return hl_diff_open((const char *const[]){location_a, location_b}, options, out, summary, err);
}
