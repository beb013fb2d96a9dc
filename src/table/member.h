#ifndef HL_TABLE_MEMBER_H
#define HL_TABLE_MEMBER_H

/* Members of timeline records, any of which may be absent, null or of another type. */

#include "table/timeline.h"

/* Borrowed; "" unless it is a string. */
static inline const char *hl_member_text(const json_t *record, const char *name)
{
    const char *text = json_string_value(json_object_get(record, name));
    return text ? text : "";
}

/* 0 unless it is a positive integer. */
static inline uint64_t hl_member_count(const json_t *record, const char *name)
{
    json_int_t value = json_integer_value(json_object_get(record, name));
    return value > 0 ? (uint64_t)value : 0;
}

/* Not set unless it is a time. */
static inline hl_time hl_member_time(const json_t *record, const char *name)
{
    hl_time time = {0};
    (void)hl_time_parse(hl_view_of(hl_member_text(record, name)), &time);
    return time;
}

/* Releases differ in whether they record a file by its name, its path or its URL. Borrows from `path`. */
static inline const char *hl_name_in_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
