#ifndef HL_SQL_FILE_VIEW_H
#define HL_SQL_FILE_VIEW_H

/* A user's local file as a view in DuckDB. */

#include "sql/engine.h"

/* Whether `location` is a local file, or ends like the name of one; a Hudi table is a folder. */
bool hl_location_is_file(const char *location);

/* The file's name without folders and extensions, which the caller owns. */
char *hl_file_stem(const char *path);

/* Goes by the extension. The path is taken as it is, never as a pattern. */
HL_MUST_USE hl_status hl_file_view_register(hl_engine *engine, const char *name, const char *path, hl_error *err);

#endif
