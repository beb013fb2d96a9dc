#include "table/record_schema.h"

#include <ctype.h>
#include <jansson.h>

#include "base/text.h"

/* Fields are `name:type`, separated by spaces. `[t]` is an array and `{t}` a map; `t?` may be null, which is its
 * default; `t=json` has that default; and `t|=json` may also be null. */

#define VERSION " version:int|=1"
#define COMMIT_FIELDS \
    "partitionToWriteStats:{[WriteStat]}? compacted:boolean? extraMetadata:{string}?" VERSION " operationType:string?"

static const struct {
    const char *name;
    const char *fields;
} records[] = {
    {"CommitMetadata", COMMIT_FIELDS},
    {"ReplaceCommitMetadata", COMMIT_FIELDS " partitionToReplaceFileIds:{[string]}?"},
    {"WriteStat",
     "fileId:string? path:string? prevCommit:string? numWrites:long? numDeletes:long? numUpdateWrites:long? "
     "totalWriteBytes:long? totalWriteErrors:long? partitionPath:string? totalLogRecords:long? totalLogFiles:long? "
     "totalUpdatedRecordsCompacted:long? numInserts:long? totalLogBlocks:long? totalCorruptLogBlock:long? "
     "totalRollbackBlocks:long? fileSizeInBytes:long? logVersion:int? logOffset:long? baseFile:string? "
     "logFiles:[string]? cdcStats:{long}? prevBaseFile:string? minEventTime:long? maxEventTime:long? "
     "runtimeStats:RuntimeStats? totalLogFilesCompacted:long? totalLogReadTimeMs:long? totalLogSizeCompacted:long? "
     "tempPath:string? numUpdates:long?"},
    {"RuntimeStats", "totalScanTime:long? totalCreateTime:long? totalUpsertTime:long?"},

    {"InstantInfo", "commitTime:string action:string"},
    {"RollbackPlan", "instantToRollback:InstantInfo? RollbackRequests:[RollbackRequest]?" VERSION},
    {"RollbackRequest", "partitionPath:string fileId:string? latestBaseInstant:string? filesToBeDeleted:[string]=[] "
                        "logBlocksToBeDeleted:{long}?"},
    {"RollbackMetadata", "startRollbackTime:string timeTakenInMillis:long totalFilesDeleted:int "
                         "commitsRollback:[string] partitionMetadata:{RollbackPartitionMetadata}" VERSION
                         " instantsRollback:[InstantInfo]=[]"},
    {"RollbackPartitionMetadata", "partitionPath:string successDeleteFiles:[string] failedDeleteFiles:[string] "
                                  "rollbackLogFiles:{long}? logFilesFromFailedCommit:{long}?"},

    {"RestorePlan", "instantsToRollback:[InstantInfo]=[] version:int|=2 savepointToRestoreTimestamp:string?"},
    {"RestoreMetadata", "startRestoreTime:string timeTakenInMillis:long instantsToRollback:[string] "
                        "hoodieRestoreMetadata:{[RollbackMetadata]}" VERSION " restoreInstantInfo:[InstantInfo]=[]"},
    {"SavepointMetadata",
     "savepointedBy:string savepointedAt:long comments:string partitionMetadata:{SavepointPartitionMetadata}" VERSION},
    {"SavepointPartitionMetadata", "partitionPath:string savepointDataFile:[string]"},

    {"CleanerPlan", "earliestInstantToRetain:ActionInstant? lastCompletedCommitTimestamp:string=\"\" policy:string "
                    "filesToBeDeletedPerPartition:{[string]}?" VERSION
                    " filePathsToBeDeletedPerPartition:{[CleanFileInfo]}? partitionsToBeDeleted:[string]? "
                    "extraMetadata:{string}?"},
    {"ActionInstant", "timestamp:string action:string state:string"},
    {"CleanFileInfo", "filePath:string? isBootstrapBaseFile:boolean?"},
    {"CleanMetadata", "startCleanTime:string timeTakenInMillis:long totalFilesDeleted:int "
                      "earliestCommitToRetain:string lastCompletedCommitTimestamp:string=\"\" "
                      "partitionMetadata:{CleanPartitionMetadata}" VERSION
                      " bootstrapPartitionMetadata:{CleanPartitionMetadata}? extraMetadata:{string}?"},
    {"CleanPartitionMetadata", "partitionPath:string policy:string deletePathPatterns:[string] "
                               "successDeleteFiles:[string] failedDeleteFiles:[string] isPartitionDeleted:boolean?"},

    {"CompactionPlan", "operations:[CompactionOperation]? extraMetadata:{string}?" VERSION
                       " strategy:CompactionStrategy? preserveHoodieMetadata:boolean|=false "
                       "missingSchedulePartitions:[string]?"},
    {"CompactionOperation", "baseInstantTime:string? deltaFilePaths:[string]? dataFilePath:string? fileId:string? "
                            "partitionPath:string? metrics:{double}? bootstrapFilePath:string?"},
    {"CompactionStrategy", "compactorClassName:string? strategyParams:{string}?" VERSION},

    {"RequestedReplaceMetadata",
     "operationType:string? clusteringPlan:ClusteringPlan? extraMetadata:{string}?" VERSION},
    {"ClusteringPlan", "inputGroups:[ClusteringGroup]? strategy:ClusteringStrategy? extraMetadata:{string}?" VERSION
                       " preserveHoodieMetadata:boolean? missingSchedulePartitions:[string]?"},
    {"ClusteringGroup",
     "slices:[SliceInfo]? metrics:{double}? numOutputFileGroups:int|=1 extraMetadata:{string}?" VERSION},
    {"SliceInfo", "dataFilePath:string? deltaFilePaths:[string]? fileId:string? partitionPath:string? "
                  "bootstrapFilePath:string?" VERSION},
    {"ClusteringStrategy", "strategyClassName:string? strategyParams:{string}?" VERSION},

    {"ArchivedMetaEntry",
     "hoodieCommitMetadata:CommitMetadata? hoodieCleanMetadata:CleanMetadata? hoodieRollbackMetadata:RollbackMetadata? "
     "hoodieSavePointMetadata:SavepointMetadata? commitTime:string? actionType:string?" VERSION
     " hoodieCompactionPlan:CompactionPlan? hoodieCleanerPlan:CleanerPlan? actionState:string? "
     "hoodieReplaceCommitMetadata:ReplaceCommitMetadata? hoodieRequestedReplaceMetadata:RequestedReplaceMetadata? "
     "HoodieInflightReplaceMetadata:CommitMetadata? stateTransitionTime:string?"},
};

typedef struct builder {
    bool is_defined[HL_COUNT(records)]; /* Avro defines a record once, and then refers to it by name. */
    bool has_java_strings; /* Java casts the strings of archived entries, which it reads as their schema says. */
} builder;

static json_t *record_type(builder *self, hl_view name);

static json_t *read_type(builder *self, const char **at)
{
    char first = **at;
    if (first == '[' || first == '{') {
        ++*at;
        json_t *inner = read_type(self, at);
        ++*at;
        return json_pack("{ss so ss*}", "type", first == '[' ? "array" : "map", first == '[' ? "items" : "values",
                         inner, "avro.java.string", first == '{' && self->has_java_strings ? "String" : NULL);
    }
    hl_view name = hl_view_at(*at, strcspn(*at, "]}?|="));
    *at += name.size;
    if (self->has_java_strings && hl_view_equal(name, hl_view_of("string")))
        return json_pack("{ss ss}", "type", "string", "avro.java.string", "String");
    return isupper((unsigned char)first) ? record_type(self, name) : json_stringn(name.data, name.size);
}

static json_t *read_field(builder *self, const char *text)
{
    size_t name_size = strcspn(text, ":");
    const char *at = text + name_size + 1;
    json_t *type = read_type(self, &at);
    json_t *fallback = NULL;
    if (*at == '?') {
        type = json_pack("[so]", "null", type);
        fallback = json_null();
    } else if (*at == '|') {
        type = json_pack("[os]", type, "null");
        at++;
    }
    if (*at == '=')
        fallback = json_loads(at + 1, JSON_DECODE_ANY, NULL);
    return json_pack("{ss% so so*}", "name", text, name_size, "type", type, "default", fallback);
}

static json_t *record_type(builder *self, hl_view name)
{
    size_t index = 0;
    while (index < HL_COUNT(records) && !hl_view_equal(name, hl_view_of(records[index].name)))
        index++;
    HL_ASSERT(index < HL_COUNT(records));
    json_t *java_name = json_sprintf("Hoodie%s", records[index].name);
    if (self->is_defined[index])
        return java_name;
    self->is_defined[index] = true;

    hl_names texts = {0};
    hl_names_split(records[index].fields, ' ', &texts);
    json_t *fields = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(fields, read_field(self, texts.items[i]));
    hl_names_free(&texts);
    return json_pack("{ss so ss so}", "type", "record", "name", java_name, "namespace", "org.apache.hudi.avro.model",
                     "fields", fields);
}

char *hl_record_schema(const char *record)
{
    builder self = {.has_java_strings = strcmp(record, "ArchivedMetaEntry") == 0};
    json_t *schema = record_type(&self, hl_view_of(record));
    char *text = json_dumps(schema, JSON_COMPACT);
    HL_ASSERT(text);
    json_decref(schema);
    return text;
}
