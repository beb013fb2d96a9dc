#include "stream/split/batches.h"

#include <inttypes.h>

#include "base/log.h"
#include "table/commit.h"
#include "table/member.h"

#define DEFAULT_NAME "default_single_writer" /* Hudi's. */

enum {
    MOST_QUERIES = 100 /* A job without a checkpoint is a new query at each start. */
};

static hl_status load_note(const hl_writer *writer, const char *key, json_t **out, hl_error *err)
{
    hl_properties extra = {0};
    hl_table *table = hl_writer_table(writer);
    const char *const keys[] = {key, NULL};
    hl_status status = hl_timeline_find_extra(table, hl_writer_timeline(writer), keys, &extra, err);
    const char *text = hl_properties_get(&extra, key);
    *out = text ? json_loads(text, 0, NULL) : json_object();
    if (status == HL_OK && !json_is_object(*out))
        status = hl_fail(err, HL_CORRUPT, "the %s of %s is damaged: '%.200s'", key, table->storage->location, text);
    hl_properties_free(&extra);
    return status;
}

/* Hudi's sink names no query, so its note counts only for the very batch that Spark would repeat after taking over its
 * checkpoint. Batch 0 is more likely that of a new checkpoint. */
static bool is_taken_by_java(const json_t *javas, const char *name, const char *id, json_t *own)
{
    for (void *at = json_object_iter(own); at; at = json_object_iter_next(own, at))
        if (json_is_string(json_object_iter_value(at)) &&
            strcmp(json_string_value(json_object_iter_value(at)), id) == 0)
            return false;
    return strcmp(hl_member_text(javas, name), id) == 0 && strcmp(id, "0") != 0;
}

static hl_status write_notes(json_t *own, const char *stream, const char *name, const char *id, hl_properties *extra,
                             hl_error *err)
{
    json_object_del(own, stream);
    if (json_object_size(own) >= MOST_QUERIES)
        json_object_del(own, json_object_iter_key(json_object_iter(own)));
    if (json_object_set_new(own, stream, json_string(id)) != 0)
        return hl_fail(err, HL_BAD_OPTION, "the name of a stream must be UTF-8");
    json_t *javas = json_pack("{ss}", name, id);
    char *texts[] = {json_dumps(own, JSON_COMPACT), json_dumps(javas, JSON_COMPACT)};
    hl_properties_set(extra, HL_SPARK_BATCHES_KEY, texts[0]);
    hl_properties_set(extra, HL_SPARK_SINK_KEY, texts[1]);
    free(texts[0]);
    free(texts[1]);
    json_decref(javas);
    return HL_OK;
}

hl_status hl_batches_admit(const hl_writer *writer, const hl_split_batch *batch, bool *is_taken, hl_properties *extra,
                           hl_error *err)
{
    const char *name = batch->name ? batch->name : DEFAULT_NAME;
    char *stream = hl_format("%s/%s", batch->query, name);
    char *id = hl_format("%" PRIu64, batch->id);
    json_t *own = NULL;
    json_t *javas = NULL;
    hl_status status = load_note(writer, HL_SPARK_BATCHES_KEY, &own, err);
    if (status == HL_OK)
        status = load_note(writer, HL_SPARK_SINK_KEY, &javas, err);
    const char *last = hl_member_text(own, stream);
    /* Spark repeats only its newest batch. From an older checkpoint it cuts the input anew, under the same ids. */
    if (status == HL_OK && strtoull(last, NULL, 10) > batch->id)
        status = hl_fail(err, HL_CONFLICT,
                         "%s has batch %s of this query already, and Spark is at batch %s, so its checkpoint has been "
                         "put back. Skipping could lose rows; to write them again, give the sink a new name",
                         hl_writer_table(writer)->storage->location, last, id);
    *is_taken = status == HL_OK && (strcmp(last, id) == 0 || is_taken_by_java(javas, name, id, own));
    if (*is_taken)
        hl_log(HL_LOG_INFO, "batch %s is in the table already", id);
    else if (status == HL_OK)
        status = write_notes(own, stream, name, id, extra, err);
    json_decref(javas);
    json_decref(own);
    free(id);
    free(stream);
    return status;
}
