#ifndef HL_BASE_MEMORY_H
#define HL_BASE_MEMORY_H

/* Allocation never returns NULL: running out of memory ends the process, which the commit protocol survives like any
 * other crash. Sizes that come from outside must be checked before they get here. Release with free(). */

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define HL_KIB ((size_t)1 << 10)
#define HL_MIB ((size_t)1 << 20)
#define HL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HL_MAX(a, b) ((a) > (b) ? (a) : (b))

/* For the result of a library's allocation. */
__attribute__((returns_nonnull)) void *hl_must_have(void *memory);

/* Zeroed. */
__attribute__((returns_nonnull, malloc)) void *hl_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *hl_realloc(void *memory, size_t count, size_t size);

#define hl_new(type) ((type *)hl_alloc(1, sizeof(type)))

/* A growing array. A zeroed one is empty. Growth moves the items. */
#define HL_VEC(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

__attribute__((returns_nonnull)) void *hl_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

static inline void *hl_vec_with_room(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    return items && wanted <= *capacity ? items : hl_vec_grow(items, capacity, wanted, item_size);
}

#define hl_vec_reserve(vec, wanted)                                                                           \
    ((void)((vec)->items = (__typeof__((vec)->items))hl_vec_with_room((void *)(vec)->items, &(vec)->capacity, \
                                                                      (wanted), sizeof(__typeof__(*(vec)->items)))))

/* Appends the value, which may be a compound literal. */
#define hl_vec_push(vec, ...) \
    (hl_vec_reserve((vec), (vec)->count + 1), (void)((vec)->items[(vec)->count++] = (__VA_ARGS__)))

/* Frees the array alone, not what its items own. */
#define hl_vec_free(vec) (free((void *)(vec)->items), (void)memset((vec), 0, sizeof *(vec)))

#define hl_vec_sort(vec, compare)                                                                               \
    ((vec)->count > 1 ? qsort((void *)(vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), (compare)) \
                      : (void)0)

#endif
