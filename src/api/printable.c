#include "hoodlet/output.h"

#include "output/printable.h"

char *hl_text_printable(const char *text)
{
    hl_buf printable = {0};
    hl_printable_append(hl_view_of(text), SIZE_MAX, &printable);
    return hl_buf_take_text(&printable);
}
