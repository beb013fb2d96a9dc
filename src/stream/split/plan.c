#include "stream/split/plan.h"

#include "base/local_file.h"
#include "base/options.h"
#include "format/avro.h"
#include "hoodlet/version.h"
#include "table/member.h"

#define PLAN_SHAPE "{ss ss ss si sI ss ss sb sb so}"

/* The option may name a file on this machine, so its content is sent. NULL if that is not UTF-8. */
static json_t *encode_input_schema(const char *text_or_path)
{
    hl_buf file = {0};
    hl_error is_text;
    bool is_file = hl_local_file_read(text_or_path, 16 * HL_MIB, &file, &is_text) == HL_OK;
    json_t *json = json_string(is_file ? hl_buf_text(&file) : text_or_path);
    hl_buf_free(&file);
    return json;
}

/* NULL if one is not UTF-8. */
static json_t *encode_options(const hl_options *options, bool has_messages)
{
    json_t *values = json_object();
    for (const hl_property *at = options->values.items; at != options->values.items + options->values.count; at++) {
        bool is_schema = strcmp(at->key, "schema") == 0;
        if (is_schema && !has_messages)
            continue;
        if (json_object_set_new(values, at->key, is_schema ? encode_input_schema(at->value) : json_string(at->value))) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

hl_status hl_split_plan_print(const hl_split_plan *plan, const hl_writer *writer, char **out, hl_error *err)
{
    hl_buf schema = {0};
    hl_status status = hl_avro_schema_print(&writer->schema.fields, writer->config.name, &schema, err);
    json_t *json =
        json_pack(PLAN_SHAPE, "release", hl_version(), "id", plan->id, "instant", plan->time.text, "input",
                  (int)plan->input, "parts", (json_int_t)plan->parts, "location", writer->storage->location, "schema",
                  hl_buf_text(&schema), "names_lone_key_field", writer->names_lone_key_field, "has_messages",
                  plan->has_messages, "options", encode_options(writer->options, plan->has_messages));
    if (status == HL_OK && !json)
        status = hl_fail(err, HL_BAD_OPTION, "the table's location and the options must be UTF-8");
    *out = status == HL_OK ? json_dumps(json, JSON_COMPACT) : NULL;
    json_decref(json);
    hl_buf_free(&schema);
    return status;
}

static hl_options *decode_options(json_t *values)
{
    hl_options *options = hl_options_new();
    hl_properties_set(&options->values, "threads", "1"); /* The parts are what fills the cores. */
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        hl_properties_set(&options->values, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
        hl_properties_set(&options->spellings, json_object_iter_key(at), json_object_iter_key(at));
    }
    return options;
}

static hl_status open_writer(hl_split_part *part, const json_t *json, hl_error *err)
{
    hl_options *options = decode_options(json_object_get(json, "options"));
    hl_field schema = {0};
    hl_runtime_init(&part->runtime, options);
    hl_status status = hl_storage_open(hl_member_text(json, "location"), options, &part->storage, err);
    if (status == HL_OK)
        status = hl_writer_open_in_manner(part->storage, options, &part->runtime, HL_WRITER_PART, &part->writer, err);
    if (status == HL_NOT_FOUND)
        hl_error_add_context(err, "every machine must reach the table, as on S3, HDFS or a shared disk");
    if (status == HL_OK)
        status = hl_avro_schema_parse(hl_view_of(hl_member_text(json, "schema")), &schema, err);
    if (status == HL_OK) {
        part->writer->names_lone_key_field = json_is_true(json_object_get(json, "names_lone_key_field"));
        status = hl_writer_set_schema(part->writer, &schema, err);
    }
    hl_field_free(&schema);
    hl_options_free(options);
    return status;
}

hl_status hl_split_part_open(const char *plan, hl_split_part *out, hl_error *err)
{
    json_t *json = json_loads(plan, 0, NULL);
    const char *release = hl_member_text(json, "release");
    *out = (hl_split_part){.plan = {.time = hl_member_time(json, "instant"),
                                    .input = (hl_split_input)hl_member_count(json, "input"),
                                    .parts = hl_member_count(json, "parts"),
                                    .has_messages = json_is_true(json_object_get(json, "has_messages"))}};
    (void)snprintf(out->plan.id, sizeof out->plan.id, "%s", hl_member_text(json, "id"));
    hl_status status;
    if (*release && strcmp(release, hl_version()) != 0)
        status = hl_fail(err, HL_BAD_OPTION, "the driver has Hoodlet %.40s and this machine %s; install the same",
                         release, hl_version());
    else if (!out->plan.parts || !hl_time_is_set(&out->plan.time))
        status = hl_fail(err, HL_BAD_INPUT, "this is not the plan of a split write");
    else
        status = open_writer(out, json, err);
    json_decref(json);
    return status;
}

void hl_split_part_close(hl_split_part *part)
{
    hl_writer_free(part->writer);
    hl_storage_free(part->storage);
    hl_runtime_free(&part->runtime);
}

char *hl_receipt_print(const hl_split_part *part, const hl_stage *stage, size_t records, size_t nulled)
{
    const hl_index *index = &part->writer->index;
    json_t *partitions = json_array();
    for (size_t i = 0; i < index->partitions.count; i++)
        HL_ASSERT(json_array_append_new(partitions, json_string(index->partitions.items[i]->path)) == 0);
    json_t *json = json_pack("{ss sI ss sO so sI sI sI sI sI}", "plan", part->plan.id, "part", (json_int_t)stage->part,
                             "folder", stage->folder, "files", stage->files, "partitions", partitions, "records",
                             (json_int_t)records, "nulled", (json_int_t)nulled, "applied", (json_int_t)index->applied,
                             "stale", (json_int_t)index->stale, "dropped_deletes", (json_int_t)index->dropped_deletes);
    char *text = json_dumps(json, JSON_COMPACT);
    HL_ASSERT(text);
    json_decref(json);
    return text;
}

static bool sum_up(hl_receipts *receipts, const json_t *receipt)
{
    const json_t *partitions = json_object_get(receipt, "partitions");
    for (size_t i = 0; i < json_array_size(partitions); i++) {
        if (!json_is_string(json_array_get(partitions, i)))
            return false;
        hl_vec_push(&receipts->partitions, json_string_value(json_array_get(partitions, i)));
    }
    receipts->records += hl_member_count(receipt, "records");
    receipts->nulled += hl_member_count(receipt, "nulled");
    receipts->applied += hl_member_count(receipt, "applied");
    receipts->stale += hl_member_count(receipt, "stale");
    receipts->dropped_deletes += hl_member_count(receipt, "dropped_deletes");
    return hl_staged_files_read(json_object_get(receipt, "files"), hl_member_text(receipt, "folder"), &receipts->files);
}

hl_status hl_receipts_add(hl_receipts *receipts, const hl_split_plan *plan, const char *text, hl_error *err)
{
    if (!receipts->by_part)
        receipts->by_part = json_object();
    json_t *receipt = json_loads(text, 0, NULL);
    char *part = hl_format("%zu", (size_t)hl_member_count(receipt, "part"));
    bool is_valid = strcmp(hl_member_text(receipt, "plan"), plan->id) == 0;
    if (is_valid && !json_object_get(receipts->by_part, part)) {
        json_object_set(receipts->by_part, part, receipt);
        is_valid = sum_up(receipts, receipt);
    }
    free(part);
    json_decref(receipt);
    return is_valid ? HL_OK : hl_fail(err, HL_BAD_INPUT, "a receipt is not for this plan of %s", plan->time.text);
}

void hl_receipts_free(hl_receipts *receipts)
{
    hl_vec_free(&receipts->files);
    hl_vec_free(&receipts->partitions);
    json_decref(receipts->by_part);
}
