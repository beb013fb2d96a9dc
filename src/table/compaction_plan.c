#include "table/file_name.h"
#include "table/file_view.h"
#include "table/member.h"

/* Its files are named without their folders. */
enum {
    PLAN_VERSION = 2
};

static json_t *encode_metrics(const hl_file_slice *slice)
{
    double log_bytes = (double)hl_file_slice_log_bytes(slice);
    double written_mib = (double)slice->base.size / HL_MIB;
    double read_mib = written_mib + log_bytes / HL_MIB;
    return json_pack("{sf sf sf sf sf}", "TOTAL_LOG_FILES", (double)slice->logs.count, "TOTAL_LOG_FILES_SIZE",
                     log_bytes, "TOTAL_IO_READ_MB", read_mib, "TOTAL_IO_WRITE_MB", written_mib, "TOTAL_IO_MB",
                     read_mib + written_mib);
}

json_t *hl_compaction_plan_encode(const hl_file_slice *slices, size_t count)
{
    json_t *operations = json_array();
    for (const hl_file_slice *slice = slices; slice != slices + count; slice++) {
        json_t *logs = json_array();
        for (size_t i = 0; i < slice->logs.count; i++)
            json_array_append_new(logs, json_string(slice->logs.items[i].name));
        json_t *operation =
            json_pack("{ss so ss? ss ss so}", "baseInstantTime", slice->base_instant.text, "deltaFilePaths", logs,
                      "dataFilePath", slice->base.name, "fileId", slice->file_id, "partitionPath", slice->partition,
                      "metrics", encode_metrics(slice));
        HL_ASSERT(json_array_append_new(operations, operation) == 0);
    }
    return json_pack("{so s{} si}", "operations", operations, "extraMetadata", "version", PLAN_VERSION);
}

static hl_status decode_file(const char *path, bool is_log, hl_data_file *out, hl_error *err)
{
    hl_file_name parts;
    if (!path || !hl_file_name_parse(hl_name_in_path(path), &parts) || parts.is_log != is_log)
        return hl_fail(err, HL_CORRUPT, "a compaction plan names '%s', which is no %s file", path ? path : "",
                       is_log ? "log" : "base");
    *out = (hl_data_file){.name = hl_text_copy(hl_name_in_path(path)), .time = parts.time};
    return HL_OK;
}

static hl_status decode_operation(const json_t *operation, hl_file_slice *out, hl_error *err)
{
    out->partition = hl_partition_normalize(hl_member_text(operation, "partitionPath"));
    out->file_id = hl_text_copy(hl_member_text(operation, "fileId"));
    out->base_instant = hl_member_time(operation, "baseInstantTime");
    out->is_compacting = true;
    if (!*out->file_id)
        return hl_fail(err, HL_CORRUPT, "a compaction plan has an operation without a file id");
    const char *base = hl_member_text(operation, "dataFilePath");
    hl_status status = *base ? decode_file(base, false, &out->base, err) : HL_OK;
    const json_t *logs = json_object_get(operation, "deltaFilePaths");
    for (size_t i = 0; status == HL_OK && i < json_array_size(logs); i++) {
        hl_data_file log;
        status = decode_file(json_string_value(json_array_get(logs, i)), true, &log, err);
        if (status == HL_OK)
            hl_vec_push(&out->logs, log);
    }
    return status;
}

hl_status hl_compaction_plan_decode(const json_t *plan, hl_file_slices *out, hl_error *err)
{
    const json_t *operations = json_object_get(plan, "operations");
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < json_array_size(operations); i++) {
        hl_vec_push(out, (hl_file_slice){0});
        status = decode_operation(json_array_get(operations, i), &out->items[out->count - 1], err);
    }
    return status;
}
