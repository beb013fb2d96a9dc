#include "table/file_name.h"

#include "base/random.h"

#include <limits.h>

static hl_view between(const char *start, const char *end)
{
    return hl_view_at(start, (size_t)(end - start));
}

static bool is_token(hl_view text)
{
    return text.size > 0 && strspn(text.data, "0123456789-") >= text.size;
}

/* .<file id>_<time>.log.<version>[_<token>] */
static bool parse_log(const char *name, hl_file_name *out)
{
    const char *extension = strstr(name, ".log.");
    const char *time = extension ? memrchr(name, '_', (size_t)(extension - name)) : NULL;
    if (!time || name[1] == '.')
        return false;
    const char *version = extension + strlen(".log.");
    const char *token = strchrnul(version, '_');
    int64_t number;
    if (!hl_parse_int64(between(version, token), &number) || number < 0 || number >= INT_MAX)
        return false;
    out->is_log = true;
    out->file_id = between(name + 1, time);
    out->token = hl_view_of(*token ? token + 1 : token);
    out->log_version = (int)number;
    return (!*token || is_token(out->token)) && hl_time_parse(between(time + 1, extension), &out->time);
}

/* <file id>_<token>_<time>.<extension> */
static bool parse_base(const char *name, hl_file_name *out)
{
    static const char *const extensions[] = {"parquet", "orc", "hfile", "lance"};
    const char *token = strchr(name, '_');
    const char *time = token ? strchr(token + 1, '_') : NULL;
    const char *dot = time ? strchr(time, '.') : NULL;
    if (!dot)
        return false;
    out->file_id = between(name, token);
    out->token = between(token + 1, time);
    out->extension = hl_view_of(dot + 1);
    for (size_t i = 0; i < HL_COUNT(extensions); i++)
        if (strcmp(dot + 1, extensions[i]) == 0)
            return hl_time_parse(between(time + 1, dot), &out->time);
    return false;
}

bool hl_file_name_parse(const char *name, hl_file_name *out)
{
    *out = (hl_file_name){0};
    return (*name == '.' ? parse_log(name, out) : parse_base(name, out)) && out->file_id.size > 0;
}

char *hl_file_id_new(ptrdiff_t bucket)
{
    char uuid[HL_UUID_LENGTH + 1];
    hl_uuid_new(uuid);
    /* A leading letter keeps a random id from ever looking like a bucket's. */
    uuid[0] = (char)('a' + uuid[0] % 6);
    return bucket < 0 ? hl_format("%s-0", uuid) : hl_format("%08td%s-0", bucket, uuid + 8);
}

char *hl_base_file_name(const char *file_id, const hl_time *time, unsigned task, unsigned attempt)
{
    return hl_format("%s_%u-0-%u_%s.parquet", file_id, task, attempt, time->text);
}

char *hl_log_file_name(const char *file_id, const hl_time *time, int version, unsigned task)
{
    return hl_format(".%s_%s.log.%d_%u-0-0", file_id, time->text, version, task);
}
