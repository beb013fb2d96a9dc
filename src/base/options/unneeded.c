#include "base/foreign_keys.h"

const hl_key_rule hl_unneeded_keys[] = {
    {"spark.* hoodie.spark.* queryName hoodie.write.application.id hoodie.block.writes.on.speculative.execution "
     "hoodie.datasource.write.row.writer.enable hoodie.sql.bulk.insert.enable hoodie.*.local.engine.context "
     "hoodie.release.resource.on.completion.enable hoodie.schema.cache.enable hoodie.file.group.reader.enabled "
     "hoodie.writestatus.class hoodie.*.support.class hoodie.write.*.handle.* hoodie.storage.class "
     "hoodie.io.factory.class",
     "there is no Spark and no JVM"},
    {"hoodie.*parallelism minPartitions hoodie.*.minPartitions hoodie.write.executor.* "
     "hoodie.bloom.index.keys.per.bucket "
     "hoodie.bloom.index.bucketized.* hoodie.bloom.index.fileid.* hoodie.bucket.index.remote.partitioner.enable",
     "--threads sets the parallelism"},
    {"hoodie.memory.* hoodie.common.* hoodie.*.storage.level hoodie.*.use.caching hoodie.write.buffer.* "
     "hoodie.hfile.block.cache.* hoodie.compaction.lazy.block.read hoodie.compaction.reverse.log.read",
     "--memory is the one limit on memory"},
    {"hoodie.embed.timeline.server* hoodie.filesystem.* hoodie.instant_state.* hoodie.markers.* "
     "hoodie.write.markers.type hoodie.rollback.using.markers hoodie.file.index.* hoodie.datasource.read.file.index.*",
     "there is no timeline server, and Hoodlet lists files itself"},
    {"hoodie.consistency.check.* hoodie.optimistic.consistency.* hoodie.fs.atomic_creation.support",
     "the storage that Hoodlet supports is consistent"},
    {"hoodie.copyonwrite.* hoodie.record.size.estimat* hoodie.*.compression.ratio",
     "Hoodlet measures the size of rows"},
    {"hoodie.bloom.index.prune.by.ranges hoodie.bloom.index.use.* hoodie.bucket.index.query.pruning "
     "hoodie.enable.data.skipping hoodie.merge.use.record.positions hoodie.optimized.log.blocks.scan.enable",
     "Hoodlet chooses how to find rows"},
    {"enable.auto.commit hoodie.datasource.write.streaming.checkpoint.identifier",
     "Kafka offsets are kept in the table's commits"},
    {"fetchOffset.* groupIdPrefix key.deserializer value.deserializer "
     "hoodie.*.fetch_partition.time.out hoodie.datasource.write.streaming.retry.*",
     "Hoodlet's Kafka client fetches and retries by itself"},
    {"basic.auth.credentials.source bearer.auth.credentials.source *schema.registry.*.auth.credentials.source",
     "the registry gets whichever credentials are given"},
    {"hoodie.datasource.hive_sync.username hoodie.datasource.hive_sync.password hoodie.datasource.hive_sync.use_jdbc "
     "hoodie.datasource.hive_sync.batch_num hoodie.datasource.hive_sync.filter_pushdown_* "
     "hoodie.datasource.hive_sync.ignore_exceptions hoodie.datasource.hive_sync.use_spark_catalog "
     "hoodie.datasource.hive_sync.base_file_format hoodie.datasource.hive_sync.assume_date_partitioning "
     "hoodie.meta.sync.metadata_file_listing",
     "Hoodlet calls the metastore itself, about what has changed, and never fails a write for it"},
    {"includeTimestamp", "--sql can always use _kafka_timestamp"},
    {"hoodie.orc.* hoodie.lance.*", "base files are always Parquet"},
    {0},
};
