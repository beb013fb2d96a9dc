/* librdkafka makes each message with calloc on one thread, and we free it on another: glibc's worst case, in which both
 * wait for one lock. So small callocs go to mimalloc. The rest stays with glibc, which grows large buffers in place. */

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

#include <dlfcn.h>
#include <malloc.h>
#include <mimalloc.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    SMALL_BYTES = 512
};

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): glibc's names. */
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static bool is_ready;

/* Until now, libraries were starting. Huge pages would add tens of megabytes to every process. */
__attribute__((constructor)) static void get_ready(void)
{
    mi_option_set(mi_option_allow_thp, 0);
    /* Each commit frees what the next one needs, and fresh pages are dear. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    is_ready = true;
}

static bool is_small(const void *memory)
{
    return is_ready && mi_is_in_heap_region(memory);
}

#pragma GCC visibility push(default)

void *calloc(size_t count, size_t size)
{
    return is_ready && count == 1 && size <= SMALL_BYTES ? mi_zalloc(size) : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    if (!is_small(memory))
        return __libc_realloc(memory, size);
    void *moved = malloc(size);
    if (moved) {
        size_t held = mi_usable_size(memory);
        __builtin_memcpy(moved, memory, held < size ? held : size);
        mi_free(memory);
    }
    return moved;
}

void free(void *memory)
{
    if (is_small(memory))
        mi_free(memory);
    else
        __libc_free(memory);
}

size_t malloc_usable_size(void *memory)
{
    if (is_small(memory))
        return mi_usable_size(memory);
    static size_t (*_Atomic of_glibc)(void *);
    if (!of_glibc)
        of_glibc = (size_t (*)(void *))dlsym(RTLD_NEXT, "malloc_usable_size");
    return of_glibc(memory);
}

#pragma GCC visibility pop
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

#endif
