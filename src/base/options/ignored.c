#include "base/foreign_keys.h"

const hl_key_rule hl_ignored_keys[] = {
    {"security.protocol sasl.* ssl.* client.id isolation.level max.poll.records",
     "a Kafka client setting needs kafka. in front, or -X"},
    {"minOffsetsPerTrigger maxTriggerDelay", "each trigger commits whatever has arrived"},
    {"includeHeaders", "the headers of messages are not read"},
    {"spark.hadoop.* fs.*", "this setting of Hadoop is not read"},
    {"hoodie.metrics*", "Hudi's metrics reporters are not run; --metrics serves Prometheus"},
    {"hoodie.write.commit.callback.* hoodie.client.init.callback.classes", "no callbacks are made"},
    {"hoodie.datasource.hive_sync.create_managed_table", "tables are registered as external ones"},
    {"hoodie.datasource.hive_sync.recreate_table_on_error", "a table in the metastore is never dropped"},
    {"hoodie.meta.sync.client.tool.class", "the only catalog is the Hive metastore"},
    {"hoodie.datasource.hive_sync.bucket_sync* hoodie.datasource.hive_sync.sync_comment "
     "hoodie.datasource.hive_sync.use_pre_apache_input_format hoodie.datasource.meta_sync.* hoodie.meta_sync.global.* "
     "hoodie.meta.sync.incremental hoodie.meta.sync.no_partition_metadata hoodie.meta.sync.touch.*",
     "this setting of catalog sync is not supported"},
    {"hoodie.metadata.*", "Hoodlet has no such setting for the metadata table"},
    {"hoodie.index.hbase.* hoodie.hbase.*", "there is no HBase index"},
    {"hoodie.payload.ordering.field hoodie.payload.event.time.field", "--order-by alone decides which row wins"},
    {"hoodie.merge.allow.duplicate.on.inserts", "an insert keeps every row, unless --drop-duplicates is given"},
    {"hoodie.write.lock.* hoodie.write.concurrency.* hoodie.client.heartbeat.*",
     "conflicts are looked for once, before each commit, and locks and heartbeats keep Hudi's default times"},
    {"hoodie.compact.* hoodie.datasource.compaction.* hoodie.compaction.strategy",
     "compaction runs by itself, or as --compact-every says"},
    {"hoodie.layout.optimize.*", "clustering sorts by one field after the other, and along no curve"},
    {"hoodie.clustering.updates.strategy hoodie.clustering.rollback.*", "a clustering always gives way to an update"},
    {"hoodie.clustering.*.class", "clustering goes by size, and sorts if it is given fields"},
    {"hoodie.clean.* hoodie.cleaner.*", "cleaning runs beside writing, as --clean-policy says"},
    {"hoodie.archive.* hoodie.commits.archival.batch hoodie.timeline.compaction.* hoodie.timeline.manifest.*",
     "archiving runs beside writing, as --keep-min-commits and --keep-max-commits say"},
    {0},
};
