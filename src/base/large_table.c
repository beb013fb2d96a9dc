#include "base/large_table.h"

#include <stdint.h>
#include <sys/mman.h>

#include "base/error.h"

#define CACHE_LINE 64
#define HUGE_PAGE (2 * HL_MIB)

void *hl_alloc_large_table(size_t count, size_t size)
{
    HL_ASSERT(!size || count < SIZE_MAX / 2 / size);
    char *table = hl_must_have(aligned_alloc(CACHE_LINE, (count * size / CACHE_LINE + 1) * CACHE_LINE));
    size_t before = (HUGE_PAGE - (uintptr_t)table % HUGE_PAGE) % HUGE_PAGE;
    if (count * size >= 2 * HUGE_PAGE)
        madvise(table + before, (count * size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return table;
}
