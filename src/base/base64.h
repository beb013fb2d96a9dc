#ifndef HL_BASE_BASE64_H
#define HL_BASE_BASE64_H

/* Base64 in the standard alphabet, padded, on one line. Both append to `out`, and take less than 1 GiB. */

#include "base/buf.h"

void hl_base64_encode(hl_view bytes, hl_buf *out);

/* False, appending nothing, if `text` is anything else. */
bool hl_base64_decode(hl_view text, hl_buf *out);

#endif
