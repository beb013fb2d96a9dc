#include "base/base64.h"

#include <openssl/evp.h>

#define MOST_BYTES (1024 * HL_MIB)

void hl_base64_encode(hl_view bytes, hl_buf *out)
{
    HL_ASSERT(bytes.size < MOST_BYTES);
    unsigned char *to = (unsigned char *)hl_buf_reserve(out, (bytes.size + 2) / 3 * 4 + 1);
    out->size += (size_t)EVP_EncodeBlock(to, (const unsigned char *)bytes.data, (int)bytes.size);
}

bool hl_base64_decode(hl_view text, hl_buf *out)
{
    if (text.size == 0)
        return true;
    if (text.size % 4 || text.size >= MOST_BYTES)
        return false;
    /* OpenSSL reads padding as zeroes, wherever it stands. */
    size_t padding = text.data[text.size - 1] != '=' ? 0 : 1 + (text.data[text.size - 2] == '=');
    size_t size = text.size / 4 * 3;
    unsigned char *to = (unsigned char *)hl_buf_reserve(out, size);
    if (memchr(text.data, '=', text.size - padding) ||
        EVP_DecodeBlock(to, (const unsigned char *)text.data, (int)text.size) != (int)size)
        return false;
    out->size += size - padding;
    return true;
}
