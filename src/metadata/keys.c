#include "metadata/keys.h"

#include <openssl/evp.h>

#include "base/base64.h"
#include "base/key_hash.h"
#include "table/record_key.h"

/* Java widens its seed from a negative int. */
#define NAME_SEED UINT64_C(0xffffffffdabadaba)

static void append_name_id(const char *name, hl_buf *out)
{
    uint64_t big_endian = __builtin_bswap64(XXH64(name, strlen(name), NAME_SEED));
    hl_base64_encode(hl_view_at(&big_endian, sizeof big_endian), out);
}

void hl_partition_stats_key(const char *column, const char *partition, hl_buf *out)
{
    append_name_id(column, out);
    append_name_id(hl_metadata_partition_name(partition), out);
}

void hl_column_stats_key(const char *column, const char *partition, const char *file_name, hl_buf *out)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    int is_done = EVP_Digest(file_name, strlen(file_name), digest, &size, EVP_md5(), NULL);
    HL_ASSERT(is_done);
    hl_partition_stats_key(column, partition, out);
    hl_base64_encode(hl_view_at(digest, size), out);
}

hl_view hl_unambiguous_prefix(hl_view text)
{
    size_t size = 0;
    while (size < text.size && (uint8_t)text.data[size] < 0xee)
        size++;
    return hl_view_at(text.data, size);
}

size_t hl_metadata_group_of(hl_view key, size_t group_count)
{
    return (size_t)llabs((int32_t)hl_java_string_hash(key)) % group_count;
}
