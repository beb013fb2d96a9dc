#ifndef HL_TABLE_NEARBY_H
#define HL_TABLE_NEARBY_H

#include "storage/storage.h"

/* The location of a table a little above or just below a folder that is none, which the caller owns, or NULL. */
char *hl_table_find_nearby(hl_storage *storage);

#endif
