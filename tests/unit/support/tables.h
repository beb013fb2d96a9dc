#ifndef HL_TESTS_TABLES_H
#define HL_TESTS_TABLES_H

/* Tables laid out file by file, as another writer would have left them. */

#include "support/check.h"
#include "table/timeline.h"

void put_file(hl_storage *storage, const char *path, const char *content);

/* Empty files in `dir`; `names` are separated by spaces. */
void put_empty_files(hl_storage *storage, const char *dir, const char *names);

/* Writes hoodie.properties with a name and these further lines, and loads the table, which the caller owns. */
hl_table *table_with(hl_storage *storage, const char *properties);

hl_time time_of(const char *text);

/* Writes one state's file. `completed` matters only for that state. Takes `content`, which may be NULL. */
void put_instant(hl_table *table, const char *time, hl_action action, hl_state state, const char *completed,
                 json_t *content);

/* JSON with ' for ". The caller owns the result. */
json_t *json_of(const char *text);

#endif
