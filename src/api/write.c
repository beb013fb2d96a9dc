#include "hoodlet/write.h"

#include "stream/load/load.h"

hl_status hl_write_files(const char *location, const hl_options *options, const char *const *paths, size_t path_count,
                         const hl_write_observer *observer, hl_error *err)
{
    return hl_load_files(location, options, paths, path_count, observer, err);
}

hl_status hl_write(const char *location, const hl_options *options, struct ArrowArrayStream *rows,
                   const hl_write_observer *observer, hl_error *err)
{
    return hl_load_stream(location, options, rows, observer, err);
}
