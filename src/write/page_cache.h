#ifndef HL_WRITE_PAGE_CACHE_H
#define HL_WRITE_PAGE_CACHE_H

/* A stream writes without end, and would fill the system's cache with files that it never reads again. Giving their
 * pages back lets the next files use the same ones: on a virtual machine, new pages cost up to a third of an append. */

#include "storage/storage.h"
#include "table/file_view.h"
#include "write/settings.h"

/* Whether nothing in this run will read a new base file of this size. */
bool hl_is_write_only(const hl_write_settings *settings, uint64_t size);

/* For a slice that has been superseded. */
void hl_uncache_slice(hl_storage *storage, const hl_file_slice *slice);

#endif
