#ifndef HL_TABLE_INSTANT_NAME_H
#define HL_TABLE_INSTANT_NAME_H

/* The names of instants' files. Private to this room. */

#include "table/timeline.h"

bool hl_action_parse(hl_view name, hl_action *out);

/* False for anything but an instant's file. `completed` is set only if the name holds it. */
bool hl_instant_name_parse(const char *name, hl_instant *out);

/* Relative to the table. The caller owns the result. */
char *hl_instant_path(const hl_table *table, const hl_instant *instant, hl_state state);

#endif
