/* An HFile whose trailer lacks its padding, on which most changes would be wasted. */

#include "format/hfile.h"

#include "format/hfile_layout.h"
#include "targets.h"

enum {
    TRAILER_FIELD_BYTES = 128
};

static void read_cells(hl_hfile *hfile, hl_buf *middle_key)
{
    for (hl_hfile_cells cells; hl_hfile_next(hfile, &cells, &fuzz_err) == HL_OK && cells.count;) {
        for (size_t i = 0; i < cells.count; i++) {
            fuzz_touch(cells.keys[i]);
            fuzz_touch(cells.values[i]);
        }
        middle_key->size = 0;
        hl_buf_append_view(middle_key, cells.keys[cells.count / 2]);
    }
}

void fuzz_hfile(hl_view input)
{
    hl_buf whole = {0};
    hl_buf_append_view(&whole, input);
    size_t padding = HL_HFILE_TRAILER_SIZE - TRAILER_FIELD_BYTES - sizeof(uint32_t);
    memset(hl_buf_extend(&whole, padding), 0, padding);
    hl_buf_append_be32(&whole, HL_HFILE_MAJOR_VERSION);

    hl_input *file = hl_input_of_bytes(hl_buf_view(&whole), "hfile");
    hl_hfile *hfile;
    hl_buf key = {0};
    hl_buf schema = {0};
    if (hl_hfile_open(file, &hfile, &fuzz_err) == HL_OK) {
        read_cells(hfile, &key);
        if (hl_hfile_seek(hfile, hl_buf_view(&key), &fuzz_err) == HL_OK)
            read_cells(hfile, &key);
        if (hl_hfile_read_info(hfile, "schema", &schema, &fuzz_err) == HL_OK)
            fuzz_touch(hl_buf_view(&schema));
    }
    hl_buf_free(&schema);
    hl_buf_free(&key);
    hl_hfile_free(hfile);
    hl_input_close(file);
    hl_buf_free(&whole);
}
