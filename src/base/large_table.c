#include "base/large_table.h"

#include <stdint.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * HL_MIB)

void *hl_alloc_large_table(size_t count, size_t size)
{
    char *table = hl_alloc(count, size);
    size_t before = (HUGE_PAGE - (uintptr_t)table % HUGE_PAGE) % HUGE_PAGE;
    if (count * size >= 2 * HUGE_PAGE)
        madvise(table + before, (count * size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return table;
}
