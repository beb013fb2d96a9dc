#include "stream/spark_folder.h"

#include <inttypes.h>

#include "base/text.h"

/* -1 if there is none. Checksums and unfinished files have names that begin with a dot. */
static hl_status find_highest_number(hl_storage *storage, const char *dir, int64_t *out, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, dir, &entries, err);
    *out = -1;
    for (size_t i = 0; i < entries.count; i++) {
        int64_t number;
        if (hl_parse_int64(hl_view_of(entries.items[i].name), &number))
            *out = HL_MAX(*out, number);
    }
    hl_entries_free(&entries);
    return status;
}

hl_status hl_spark_folder_open(const char *location, const hl_options *options, hl_spark_folder *out, hl_error *err)
{
    *out = (hl_spark_folder){0};
    int64_t committed = -1;
    int64_t start = -1;
    hl_status status = hl_storage_open(location, options, &out->storage, err);
    if (status == HL_OK)
        status = find_highest_number(out->storage, "commits", &committed, err);
    if (status == HL_OK)
        status = find_highest_number(out->storage, "offsets", &out->last_batch, err);
    if (status == HL_OK)
        status = find_highest_number(out->storage, "sources/0", &start, err);
    if (status != HL_OK)
        return status;
    if (committed > out->last_batch)
        return hl_fail(err, HL_CORRUPT, "it has commits/%" PRId64 " but no offsets/%" PRId64, committed, committed);
    out->is_last_committed = committed == out->last_batch;
    return out->last_batch < 0 && start < 0 ? hl_fail(err, HL_NOT_FOUND, "there are no offsets in it") : HL_OK;
}

static hl_status add_source(const char *line, hl_offsets *out, hl_error *err)
{
    hl_offsets source = {0};
    hl_status status = hl_offsets_parse_spark(line, &source, err);
    for (size_t i = 0; status == HL_OK && i < source.count; i++) {
        const hl_topic_offsets *topic = &source.items[i];
        if (hl_offsets_find(out, topic->name))
            status = hl_fail(err, HL_BAD_INPUT, "the job reads the topic %s twice", topic->name);
        for (int32_t number = 0; status == HL_OK && number < (int32_t)topic->offsets.count; number++) {
            int64_t offset = hl_topic_offset(topic, number);
            if (offset < 0 && offset != HL_OFFSET_NONE)
                status = hl_fail(err, HL_BAD_INPUT, "the topic %s has the offset %" PRId64, topic->name, offset);
            hl_topic_set_offset(hl_offsets_topic(out, topic->name), number, offset);
        }
    }
    hl_offsets_free(&source);
    return status;
}

/* The lines are a version, `settings_lines` others, and then one for each source. */
static hl_status read_file(hl_storage *storage, const char *path, size_t settings_lines, hl_offsets *out, hl_error *err)
{
    hl_buf bytes = {0};
    hl_names lines = {0};
    hl_status status = hl_storage_read(storage, path, &bytes, err);
    const char *text = hl_buf_text(&bytes);
    /* A source's own file begins with a zero byte. */
    hl_names_split(text + (bytes.size && !*text), '\n', &lines);
    if (status == HL_OK && (lines.count < settings_lines + 2 || strcmp(lines.items[0], "v1") != 0))
        status = hl_fail(err, HL_BAD_INPUT, "it is cut short, or is not of Spark's version v1");
    for (size_t i = settings_lines + 1; status == HL_OK && i < lines.count; i++)
        status = add_source(lines.items[i], out, err);
    if (status != HL_OK)
        hl_error_add_context(err, "%s", path);
    hl_names_free(&lines);
    hl_buf_free(&bytes);
    return status;
}

hl_status hl_spark_folder_offsets(const hl_spark_folder *folder, int64_t batch, hl_offsets *out, hl_error *err)
{
    int64_t last_source = 0;
    hl_status status = batch < 0 ? find_highest_number(folder->storage, "sources", &last_source, err) : HL_OK;
    for (int64_t source = 0; status == HL_OK && source <= HL_MAX(last_source, 0); source++) {
        char *path = batch < 0 ? hl_format("sources/%" PRId64 "/0", source) : hl_format("offsets/%" PRId64, batch);
        status = read_file(folder->storage, path, batch >= 0, out, err);
        free(path);
    }
    return status;
}

void hl_spark_folder_free(hl_spark_folder *folder)
{
    hl_storage_free(folder->storage);
    *folder = (hl_spark_folder){0};
}
