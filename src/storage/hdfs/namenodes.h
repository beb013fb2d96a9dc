#ifndef HL_STORAGE_HDFS_NAMENODES_H
#define HL_STORAGE_HDFS_NAMENODES_H

/* Where WebHDFS listens. An hdfs:// URL names another port, or only a name service. */

#include "base/properties.h"
#include "base/text.h"
#include "storage/store_url.h"

/* A zeroed one is safe to free. */
typedef struct hl_namenodes {
    hl_names urls;   /* Each as http://HOST:PORT. One is active at a time. */
    bool is_guessed; /* No setting names it, so it is the default port. */
    char *location;  /* The table's URL, with the default file system if it named none. */
} hl_namenodes;

HL_MUST_USE hl_status hl_namenodes_find(const hl_store_url *url, const hl_properties *settings, hl_namenodes *out,
                                        hl_error *err);
void hl_namenodes_free(hl_namenodes *namenodes);

#endif
