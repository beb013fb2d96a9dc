#include "services/hive/location.h"

#include <strings.h>

#include "table/file_name.h"

/* Other schemes for the same file system. */
static const struct {
    const char *scheme;
    const char *system;
} synonyms[] = {{"s3", "s3a"}, {"s3n", "s3a"}, {"webhdfs", "hdfs"}, {"swebhdfs", "hdfs"}, {"", "file"}};

typedef struct place {
    hl_view system;
    hl_view host;
    const char *path;
} place;

static place place_of(const char *location)
{
    const char *colon = *location == '/' ? NULL : strchr(location, ':');
    place found = {.system = hl_view_at(location, colon ? (size_t)(colon - location) : 0),
                   .path = colon ? colon + 1 : location};
    if (hl_text_starts_with(found.path, "//")) {
        found.host = hl_view_at(found.path + 2, strcspn(found.path + 2, ":/"));
        found.path = strchrnul(found.path + 2, '/');
    }
    for (size_t i = 0; i < HL_COUNT(synonyms); i++)
        if (hl_view_equal(found.system, hl_view_of(synonyms[i].scheme)))
            found.system = hl_view_of(synonyms[i].system);
    return found;
}

char *hl_hive_location_of(const char *storage_location)
{
    /* Without a scheme, the metastore would take it for a path in its default file system. */
    if (*storage_location == '/')
        return hl_format("file:%s", storage_location);
    if (hl_text_starts_with(storage_location, "s3://") || hl_text_starts_with(storage_location, "s3n://"))
        return hl_format("s3a%s", strchr(storage_location, ':'));
    return hl_text_copy(storage_location);
}

/* The metastore fills a missing host in from its own settings. */
static bool is_same_host(hl_view a, hl_view b)
{
    return a.size == 0 || b.size == 0 || (a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0);
}

char *hl_hive_location_within(const char *root, const char *location)
{
    place outer = place_of(root);
    place inner = place_of(location);
    if (!hl_view_equal(outer.system, inner.system) || !is_same_host(outer.host, inner.host))
        return NULL;
    char *outer_path = hl_partition_normalize(outer.path);
    char *inner_path = hl_partition_normalize(inner.path);
    const char *rest = hl_text_starts_with(inner_path, outer_path) ? inner_path + strlen(outer_path) : NULL;
    bool is_within = rest && (!*rest || *rest == '/' || !*outer_path);
    char *within = is_within ? hl_text_copy(rest + (*rest == '/')) : NULL;
    free(outer_path);
    free(inner_path);
    return within;
}

bool hl_hive_location_is_same(const char *a, const char *b)
{
    char *within = hl_hive_location_within(a, b);
    bool is_same = within && !*within;
    free(within);
    return is_same;
}
