#ifndef HL_WRITE_METADATA_OPTIONS_H
#define HL_WRITE_METADATA_OPTIONS_H

#define HL_OPTION_METADATA "hoodie.metadata.enable"
#define HL_OPTION_COLUMN_STATS "hoodie.metadata.index.column.stats.enable"
#define HL_OPTION_STAT_COLUMNS "hoodie.metadata.index.column.stats.column.list"
#define HL_OPTION_PARTITION_STATS "hoodie.metadata.index.partition.stats.enable"
#define HL_OPTION_RECORD_INDEX "hoodie.metadata.record.index.enable"
#define HL_OPTION_RECORD_INDEX_GROUPS "hoodie.metadata.record.index.min.filegroup.count"
#define HL_OPTION_METADATA_COMPACT_EVERY "hoodie.metadata.compact.max.delta.commits"

#endif
