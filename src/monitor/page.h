#ifndef HL_MONITOR_PAGE_H
#define HL_MONITOR_PAGE_H

/* The files of page/, which are built into the program. */

#include "monitor/server.h"

/* False if `path` names none of them. */
bool hl_page_serve(const char *path, hl_server_reply *out);

#endif
