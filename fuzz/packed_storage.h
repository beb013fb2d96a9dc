#ifndef HL_FUZZ_PACKED_STORAGE_H
#define HL_FUZZ_PACKED_STORAGE_H

#include "storage/storage.h"

/* Files that can only be read, packed as `\n@@PATH\nCONTENT` one after another. Borrows `packed`. */
hl_storage *packed_storage_open(hl_view packed);

#endif
