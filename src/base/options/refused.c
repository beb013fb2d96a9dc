#include "base/foreign_keys.h"

const hl_key_rule hl_refused_keys[] = {
    /* Which messages are read. */
    {"startingOffsetsByTimestamp endingOffsetsByTimestamp endingTimestamp",
     "give the offsets themselves, with --starting-offsets and --ending-offsets"},
    {"hoodie.*streamer.transformer.*", "give the transformation with --sql"},
    {"hoodie.*streamer.schemaprovider.*", "give the schema with --schema"},
    {"hoodie.datasource.write.streaming.ignore.failed.batch", "a batch is never skipped", "false"},
    {"hoodie.*streamer.source.kafka.checkpoint.type", "the checkpoint always holds offsets", "string"},
    {"hoodie.errortable.enable", "there are no error tables", "false"},

    /* Code that only a JVM can run. */
    {"hoodie.index.class hoodie.precommit.validators "
     "hoodie.prewrite.validators hoodie.parquet.write.config.injector.class",
     "Hoodlet cannot run Java classes"},
    {"hoodie.bulkinsert.user.defined.partitioner.class", "Hoodlet cannot run Java classes; sort with --sort-by",
     "org.apache.hudi.*CustomColumnsSortPartitioner"},
    {"hoodie.write.record.merge.custom.implementation.classes hoodie.datasource.write.record.merger.impls",
     "Hoodlet cannot run a custom merger", "org.apache.hudi.*RecordMerger"},
    {"hoodie.write.record.merge.strategy.id hoodie.record.merge.strategy.id "
     "hoodie.datasource.write.record.merger.strategy hoodie.compaction.record.merger.strategy",
     "choose how rows are merged with --merge", "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5"},
    {"hoodie.table.legacy.payload.class hoodie.table.partial.update.mode",
     "choose how rows are merged with --merge and --partial-updates"},
    {"hoodie.*keygen.datetime.parser.class", "Hoodlet cannot run a custom parser", "org.apache.hudi.*"},
    {"hoodie.*keygen.timebased.input.dateformat.list.delimiter.regex", "patterns are separated by commas", ","},

    /* Which rows a write leaves. */
    {"hoodie.combine.before.upsert", "an upsert always keeps one row for each key", "true"},
    {"hoodie.combine.before.insert", "an insert keeps every row, unless --drop-duplicates is given", "false"},
    {"hoodie.sql.insert.mode", "choose the operation with --op", "upsert"},
    {"hoodie.spark.sql.insert.into.operation hoodie.bulkinsert.overwrite.operation.type "
     "hoodie.datasource.overwrite.mode",
     "choose the operation with --op"},
    {"hoodie.static.overwrite.partition.paths", "the rows that are written choose the partitions"},
    {"hoodie.bloom.index.update.partition.path hoodie.simple.index.update.partition.path "
     "hoodie.record.index.update.partition.path",
     "under a global index, a row always moves to its new partition", "true"},
    {"hoodie.partition.ttl.inline", "partitions do not expire by themselves", "false"},
    {"hoodie.datasource.write.schema.allow.auto.evolution.column.drop hoodie.schema.on.read.enable",
     "columns cannot be dropped or renamed", "false"},
    {"hoodie.write.schema hoodie.avro.schema hoodie.table.create.schema", "give the schema with --schema"},
    {"hoodie.auto.commit", "every write is committed", "true"},

    /* What the table's files look like. */
    {"hoodie.base.file.format hoodie.table.base.file.format hoodie.table.ro.file.format",
     "base files are always Parquet", "PARQUET"},
    {"hoodie.table.multiple.base.file.formats.enable", "base files are always Parquet", "false"},
    {"hoodie.table.format", "only Hudi's own table format is written", "native"},
    {"hoodie.parquet.outputtimestamptype", "timestamps are always stored as microseconds", "TIMESTAMP_MICROS"},
    {"hoodie.populate.meta.fields", "new tables always have Hudi's meta columns", "true"},
    {"hoodie.allow.operation.metadata.field", "the column _hoodie_operation is not written", "false"},
    {"hoodie.table.cdc.enabled", "change data capture logs are not written", "false"},
    {"hoodie.datasource.write.drop.partition.columns", "partition columns are always stored in the files", "false"},
    {"hoodie.datasource.write.slash.separated.date.partitioning "
     "hoodie.datasource.write.keygenerator.consistent.logical.timestamp.enabled "
     "hoodie.write.complex.keygen.new.encoding",
     "keys and partition paths cannot be spelt that way", "false"},
    {"hoodie.index.bucket.engine", "consistent hashing is not supported", "SIMPLE"},
    {"hoodie.bucket.index.partition.expressions", "every partition has the same number of buckets"},
    {"hoodie.bootstrap.base.path", "bootstrapped tables are not supported"},

    /* Which rows a query sees. */
    {"hoodie.datasource.merge.type", "logs are always merged", "payload_combine"},
    {"hoodie.datasource.read.paths hoodie.datasource.read.incr.filters hoodie.datasource.read.incr.path.glob",
     "filter rows with hoodlet sql"},
    {"hoodie.datasource.read.extract.partition.values.from.path", "partition columns are read from the files", "false"},
    {0},
};
