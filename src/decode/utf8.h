#ifndef HL_DECODE_UTF8_H
#define HL_DECODE_UTF8_H

#ifdef __cplusplus
extern "C" {
#endif

#include "base/buf.h"

/* By simdjson, in json.cpp. */
bool hl_is_utf8(hl_view text);

static inline hl_view hl_without_byte_order_mark(hl_view text)
{
    return text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0 ? hl_view_at(text.data + 3, text.size - 3)
                                                                       : text;
}

#ifdef __cplusplus
}
#endif

#endif
