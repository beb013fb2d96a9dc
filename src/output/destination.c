#include "output/print.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/local_file.h"

enum {
    USUAL_TERMINAL_WIDTH = 80
};

typedef struct fd_output {
    hl_output base;
    int fd;
} fd_output;

static hl_status write_to_fd(hl_output *self, hl_view bytes, hl_error *err)
{
    if (!hl_fd_write(((fd_output *)self)->fd, bytes))
        return errno == EPIPE ? hl_fail(err, HL_CANCELLED, "the reader of the output has gone")
                              : hl_fail_errno(err, "cannot write the output");
    self->size += bytes.size;
    return HL_OK;
}

static hl_status finish(hl_output *self, hl_error *err)
{
    (void)self;
    (void)err;
    return HL_OK;
}

static void close_output(hl_output *self)
{
    free(self);
}

hl_destination hl_destination_of_fd(int fd)
{
    fd_output *output = hl_new(fd_output);
    *output = (fd_output){{.write = write_to_fd, .finish = finish, .close = close_output}, fd};
    hl_destination destination = {.output = &output->base};
    struct winsize window;
    if (ioctl(fd, TIOCGWINSZ, &window) == 0) {
        const char *kind = getenv("TERM");
        const char *no_colour = getenv("NO_COLOR");
        destination.terminal_width = window.ws_col ? window.ws_col : USUAL_TERMINAL_WIDTH;
        destination.has_colour = !(kind && strcmp(kind, "dumb") == 0) && !(no_colour && *no_colour);
    }
    return destination;
}
