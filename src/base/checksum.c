#include "base/checksum.h"

#include <aws/checksums/checksums.h>
#include <aws/checksums/crc.h>
#include <pthread.h>

static void start(void)
{
    aws_checksums_library_init(aws_default_allocator());
}

void hl_checksums_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

uint32_t hl_crc32c(hl_view bytes)
{
    hl_checksums_start();
    return aws_checksums_crc32c_ex((const uint8_t *)bytes.data, bytes.size, 0);
}
