#include "decode/notices.h"

#include "base/log.h"

enum {
    MAX_NAMED_FIELDS = 100
};

void hl_notices_init(hl_notices *notices)
{
    *notices = (hl_notices){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void hl_notices_free(hl_notices *notices)
{
    pthread_mutex_destroy(&notices->lock);
    hl_names_free(&notices->dropped_fields);
}

void hl_notices_field_is_dropped(hl_notices *notices, const char *path)
{
    hl_names *named = &notices->dropped_fields;
    pthread_mutex_lock(&notices->lock);
    if (named->count <= MAX_NAMED_FIELDS && !hl_names_contain(named, path)) {
        hl_names_add(named, path);
        if (named->count <= MAX_NAMED_FIELDS)
            hl_log(HL_LOG_WARNING, "field %.200s is not in the schema and is dropped; --evolve would add it", path);
        else
            hl_log(HL_LOG_WARNING, "more fields that are not in the schema are dropped without being named");
    }
    pthread_mutex_unlock(&notices->lock);
}
