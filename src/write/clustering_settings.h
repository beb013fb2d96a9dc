#ifndef HL_WRITE_CLUSTERING_SETTINGS_H
#define HL_WRITE_CLUSTERING_SETTINGS_H

/* What the options say of clustering, which a writer too must know. */

#include "base/options.h"

typedef struct hl_clustering_sizes {
    uint64_t target_bytes;
    uint64_t small_bytes;
} hl_clustering_sizes;

hl_clustering_sizes hl_clustering_sizes_of(const hl_options *options);

/* By a job's settings, as opposed to our default. */
bool hl_clustering_is_asked_for(const hl_options *options);

/* False if a job's settings leave clustering to something else. */
bool hl_clustering_is_on(const hl_options *options);

#endif
