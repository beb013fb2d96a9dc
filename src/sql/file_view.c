#include "sql/file_view.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"

/* Shortens `name` by the extension, if it has it. */
static bool drop_extension(hl_view *name, const char *extension)
{
    size_t size = strlen(extension);
    bool has_it = name->size > size && strncasecmp(name->data + name->size - size, extension, size) == 0;
    name->size -= has_it ? size : 0;
    return has_it;
}

/* DuckDB's function for the file, or NULL. */
static const char *reader_of(const char *path, hl_view *stem)
{
    static const char *const readers[][2] = {
        {".csv", "read_csv"},   {".tsv", "read_csv"},    {".txt", "read_csv"},     {".parquet", "read_parquet"},
        {".json", "read_json"}, {".jsonl", "read_json"}, {".ndjson", "read_json"},
    };
    const char *slash = strrchr(path, '/');
    *stem = hl_view_of(slash ? slash + 1 : path);
    (void)(drop_extension(stem, ".gz") || drop_extension(stem, ".zst"));
    for (size_t i = 0; i < HL_COUNT(readers); i++)
        if (drop_extension(stem, readers[i][0]))
            return readers[i][1];
    return NULL;
}

bool hl_location_is_file(const char *location)
{
    struct stat info;
    hl_view stem;
    if (stat(location, &info) == 0)
        return !S_ISDIR(info.st_mode);
    return !strstr(location, "://") && reader_of(location, &stem);
}

char *hl_file_stem(const char *path)
{
    hl_view stem;
    (void)reader_of(path, &stem);
    return hl_text_of_view(stem);
}

static void quote_path(const char *path, hl_buf *out)
{
    hl_buf pattern = {0};
    for (; *path; path++)
        hl_buf_printf(&pattern, strchr("*?[", *path) ? "[%c]" : "%c", *path);
    hl_sql_quote_text(hl_buf_text(&pattern), out);
    hl_buf_free(&pattern);
}

hl_status hl_file_view_register(hl_engine *engine, const char *name, const char *path, hl_error *err)
{
    hl_view stem;
    const char *reader = reader_of(path, &stem);
    if (!reader)
        return hl_fail(err, HL_BAD_INPUT,
                       "%s is neither a table's folder nor a .csv, .tsv, .json, .jsonl or .parquet file", path);
    char *absolute = realpath(path, NULL);
    if (!absolute)
        return hl_fail_errno(err, "cannot open %s", path);

    hl_buf statement = {0};
    hl_buf_append_text(&statement, "CREATE VIEW ");
    hl_sql_quote_name(name, &statement);
    hl_buf_printf(&statement, " AS FROM %s(", reader);
    quote_path(absolute, &statement);
    /* Or a folder called `day=1` above the file would add a column, or replace one. */
    hl_buf_append_text(&statement, ", hive_partitioning = false)");
    hl_status status = hl_engine_run(engine, hl_buf_text(&statement), err);
    if (status != HL_OK)
        hl_error_add_context(err, "reading %s", path);
    hl_buf_free(&statement);
    free(absolute);
    return status;
}
