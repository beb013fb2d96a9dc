#include "sql/duckdb.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>

#include "base/memory.h"

hl_duck_api hl_duck;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static hl_error outcome; /* Written under `once`. */

static bool comes_from(const char *library_name, const char *symbol)
{
    Dl_info owner;
    return dladdr(dlsym(RTLD_DEFAULT, symbol), &owner) && strstr(owner.dli_fname, library_name);
}

/* DuckDB refers to thousands of its own symbols, and the loader seeks each in every library that we link before it
 * comes to DuckDB, which takes longer than most queries. Having it look there first is safe unless malloc or C++'s new
 * was replaced, as by a sanitizer: DuckDB would then free with one allocator what it got from another. */
static int binding_mode(void)
{
    return comes_from(LIBC_SO, "malloc") && comes_from("libstdc++", "_Znwm") ? RTLD_DEEPBIND : 0;
}

static void load(void)
{
    static const struct {
        const char *symbol;
        size_t offset;
    } functions[] = {
#define HL_DUCK_SYMBOL(result, name, ...) {"duckdb_" #name, offsetof(hl_duck_api, name)},
        HL_DUCK_FUNCTIONS(HL_DUCK_SYMBOL)
#undef HL_DUCK_SYMBOL
    };

    void *library = dlopen("libduckdb.so", RTLD_LAZY | RTLD_LOCAL | binding_mode());
    bool is_whole = library != NULL;
    for (size_t i = 0; is_whole && i < HL_COUNT(functions); i++) {
        void *address = dlsym(library, functions[i].symbol);
        memcpy((char *)&hl_duck + functions[i].offset, &address, sizeof address);
        is_whole = address != NULL;
    }
    if (!is_whole)
        hl_error_set(&outcome, HL_UNSUPPORTED, "SQL needs the library of DuckDB 1.5: %s", dlerror());
}

hl_status hl_duck_load(hl_error *err)
{
    pthread_once(&once, load);
    if (outcome.status != HL_OK)
        *err = outcome;
    return outcome.status;
}
