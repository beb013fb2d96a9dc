#ifndef HL_STORAGE_SUBFOLDER_H
#define HL_STORAGE_SUBFOLDER_H

#include "storage/storage.h"

/* A storage rooted at a folder of `whole`, which it borrows and whose leases guard its changes. The caller owns the
 * result. */
hl_storage *hl_storage_under(hl_storage *whole, const char *dir);

#endif
