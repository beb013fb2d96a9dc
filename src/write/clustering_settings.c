#include "write/clustering_settings.h"

#define INLINE "hoodie.clustering.inline"
#define ASYNC "hoodie.clustering.async.enabled"

hl_clustering_sizes hl_clustering_sizes_of(const hl_options *options)
{
    const char *target = hl_options_get(options, "cluster-file-size") ? "cluster-file-size" : "max-file-size";
    uint64_t target_bytes = (uint64_t)hl_options_number(options, target);
    return (hl_clustering_sizes){target_bytes, hl_options_get(options, "cluster-below")
                                                   ? (uint64_t)hl_options_number(options, "cluster-below")
                                                   : target_bytes / 2};
}

bool hl_clustering_is_asked_for(const hl_options *options)
{
    return hl_options_boolean(options, INLINE) || hl_options_boolean(options, ASYNC);
}

bool hl_clustering_is_on(const hl_options *options)
{
    bool is_declined =
        !hl_clustering_is_asked_for(options) && (hl_options_get(options, INLINE) || hl_options_get(options, ASYNC));
    return hl_options_boolean(options, "auto-cluster") && !is_declined;
}
