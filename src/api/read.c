#include "hoodlet/read.h"

#include "read/follow.h"
#include "read/row_stream.h"

hl_status hl_read(const char *location, const hl_options *options, struct ArrowArrayStream *out, hl_error *err)
{
    return hl_row_stream_open(location, options, out, err);
}

hl_status hl_follower_open(const char *location, const hl_options *options, hl_follower **out, hl_error *err)
{
    return hl_follow_start(location, options, out, err);
}

hl_status hl_follower_next(hl_follower *follower, struct ArrowArrayStream *out, hl_error *err)
{
    return hl_follow_poll(follower, out, err);
}

bool hl_follower_is_done(const hl_follower *follower)
{
    return hl_follow_rows_left(follower) == 0;
}

void hl_follower_free(hl_follower *follower)
{
    hl_follow_stop(follower);
}
