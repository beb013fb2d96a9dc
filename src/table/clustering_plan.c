#include "table/clustering_plan.h"

#include "table/file_name.h"
#include "table/member.h"

#define STRATEGY "org.apache.hudi.client.clustering.run.strategy.SparkSortAndSizeExecutionStrategy"

/* Java opens these as they stand, and would look for a path without a scheme on its default file system. */
static json_t *file_url(const hl_table *table, const char *partition, const char *name)
{
    const char *location = table->storage->location;
    return json_sprintf("%s%s/%s%s%s", *location == '/' ? "file:" : "", location, partition, *partition ? "/" : "",
                        name);
}

static json_t *encode_slice(const hl_table *table, const hl_file_slice *slice)
{
    json_t *logs = json_array();
    for (size_t i = 0; i < slice->logs.count; i++)
        json_array_append_new(logs, file_url(table, slice->partition, slice->logs.items[i].name));
    json_t *base = slice->base.name ? file_url(table, slice->partition, slice->base.name) : json_string("");
    return json_pack("{so so ss ss ss si}", "dataFilePath", base, "deltaFilePaths", logs, "fileId", slice->file_id,
                     "partitionPath", slice->partition, "bootstrapFilePath", "", "version", 1);
}

static json_t *encode_group(const hl_table *table, const hl_clustering_group *group)
{
    json_t *slices = json_array();
    double base_bytes = 0, log_bytes = 0, log_count = 0;
    for (size_t i = 0; i < group->slices.count; i++) {
        const hl_file_slice *slice = &group->slices.items[i];
        HL_ASSERT(json_array_append_new(slices, encode_slice(table, slice)) == 0);
        base_bytes += (double)slice->base.size;
        log_bytes += (double)hl_file_slice_log_bytes(slice);
        log_count += (double)slice->logs.count;
    }
    double read_mib = (base_bytes + log_bytes) / HL_MIB, written_mib = base_bytes / HL_MIB;
    return json_pack("{so s{sf sf sf sf sf} si s{} si}", "slices", slices, "metrics", "TOTAL_LOG_FILES", log_count,
                     "TOTAL_LOG_FILES_SIZE", log_bytes, "TOTAL_IO_READ_MB", read_mib, "TOTAL_IO_WRITE_MB", written_mib,
                     "TOTAL_IO_MB", read_mib + written_mib, "numOutputFileGroups", (int)group->output_count,
                     "extraMetadata", "version", 1);
}

json_t *hl_clustering_plan_encode(const hl_table *table, const hl_clustering_plan *plan)
{
    json_t *groups = json_array();
    for (size_t i = 0; i < plan->groups.count; i++)
        json_array_append_new(groups, encode_group(table, &plan->groups.items[i]));
    json_t *strategy = json_pack("{ss s{ss*} si}", "strategyClassName", STRATEGY, "strategyParams",
                                 HL_CLUSTERING_SORT_KEY, plan->sort_by, "version", 1);
    return json_pack("{ss s{so so s{} si sb s[]} s{} si}", "operationType", "CLUSTER", "clusteringPlan", "inputGroups",
                     groups, "strategy", strategy, "extraMetadata", "version", 1, "preserveHoodieMetadata", true,
                     "missingSchedulePartitions", "extraMetadata", "version", 1);
}

static hl_file_slice decode_slice(const json_t *record)
{
    const char *base = hl_name_in_path(hl_member_text(record, "dataFilePath"));
    hl_file_slice slice = {.partition = hl_partition_normalize(hl_member_text(record, "partitionPath")),
                           .file_id = hl_text_copy(hl_member_text(record, "fileId")),
                           .base.name = *base ? hl_text_copy(base) : NULL};
    const json_t *logs = json_object_get(record, "deltaFilePaths");
    for (size_t i = 0; i < json_array_size(logs); i++) {
        const char *path = json_string_value(json_array_get(logs, i));
        hl_vec_push(&slice.logs, (hl_data_file){.name = hl_text_copy(hl_name_in_path(path ? path : ""))});
    }
    return slice;
}

hl_status hl_clustering_plan_read(hl_table *table, const hl_instant *instant, hl_clustering_plan *out, hl_error *err)
{
    json_t *request = NULL;
    hl_status status = hl_instant_read(table, instant, HL_STATE_REQUESTED, &request, err);
    const json_t *plan = json_object_get(request, "clusteringPlan");
    const char *sort_by =
        hl_member_text(json_object_get(json_object_get(plan, "strategy"), "strategyParams"), HL_CLUSTERING_SORT_KEY);
    *out = (hl_clustering_plan){.sort_by = *sort_by ? hl_text_copy(sort_by) : NULL};
    const json_t *groups = json_object_get(plan, "inputGroups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *record = json_array_get(groups, i);
        const json_t *slices = json_object_get(record, "slices");
        hl_clustering_group group = {.output_count = hl_member_count(record, "numOutputFileGroups")};
        for (size_t j = 0; j < json_array_size(slices); j++)
            hl_vec_push(&group.slices, decode_slice(json_array_get(slices, j)));
        hl_vec_push(&out->groups, group);
    }
    json_decref(request);
    return status;
}

void hl_clustering_plan_free(hl_clustering_plan *plan)
{
    for (size_t i = 0; i < plan->groups.count; i++)
        hl_file_slices_free(&plan->groups.items[i].slices);
    hl_vec_free(&plan->groups);
    free(plan->sort_by);
    plan->sort_by = NULL;
}
