/* Inputs and outputs that are not files of their own. */

#include "base/text.h"
#include "storage/storage.h"

typedef struct window {
    hl_input input;
    hl_input *whole; /* Either this, from `offset` on, */
    uint64_t offset;
    const char *bytes; /* or these. */
} window;

static hl_status read_window(hl_input *self, uint64_t offset, void *out, size_t size, hl_error *err)
{
    const window *view = (window *)self;
    if (view->whole)
        return hl_input_read(view->whole, view->offset + offset, out, size, err);
    memcpy(out, view->bytes + offset, size);
    return HL_OK;
}

static void close_window(hl_input *self)
{
    free(self->location);
    free(self);
}

static window *new_window(uint64_t size, const char *location)
{
    window *view = hl_new(window);
    view->input = (hl_input){size, hl_text_copy(location), read_window, close_window};
    return view;
}

hl_input *hl_input_of_range(hl_input *whole, uint64_t offset, uint64_t size)
{
    window *view = new_window(size, whole->location);
    view->whole = whole;
    view->offset = offset;
    return &view->input;
}

hl_input *hl_input_of_bytes(hl_view bytes, const char *location)
{
    window *view = new_window(bytes.size, location);
    view->bytes = bytes.data;
    return &view->input;
}

typedef struct buf_output {
    hl_output output;
    hl_buf *bytes;
} buf_output;

static hl_status write_buf(hl_output *self, hl_view bytes, hl_error *err)
{
    (void)err;
    hl_buf_append_view(((buf_output *)self)->bytes, bytes);
    self->size += bytes.size;
    return HL_OK;
}

static hl_status finish_buf(hl_output *self, hl_error *err)
{
    (void)self;
    (void)err;
    return HL_OK;
}

static void close_buf(hl_output *self)
{
    free(self);
}

hl_output *hl_output_to_buf(hl_buf *bytes)
{
    buf_output *sink = hl_new(buf_output);
    *sink = (buf_output){{0, write_buf, finish_buf, close_buf}, bytes};
    return &sink->output;
}
