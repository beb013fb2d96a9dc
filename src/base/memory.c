#include "base/memory.h"

#include <jansson.h>

#include "base/error.h"

void *hl_must_have(void *memory)
{
    if (!memory)
        hl_assertion_failed("out of memory", __FILE__, __LINE__);
    return memory;
}

static void *allocate_for_json(size_t size)
{
    return hl_must_have(malloc(size));
}

/* Otherwise jansson would leave out what it has no memory for, such as a file of a commit. */
__attribute__((constructor)) static void guard_json(void)
{
    json_set_alloc_funcs(allocate_for_json, free);
}

void *hl_alloc(size_t count, size_t size)
{
    return hl_must_have(calloc(HL_MAX(count, 1), HL_MAX(size, 1)));
}

void *hl_realloc(void *memory, size_t count, size_t size)
{
    return hl_must_have(reallocarray(memory, HL_MAX(count, 1), HL_MAX(size, 1)));
}

void *hl_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    *capacity = HL_MAX(HL_MAX(wanted, *capacity * 2), 4);
    return hl_realloc(items, *capacity, item_size);
}
