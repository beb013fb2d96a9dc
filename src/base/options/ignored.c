#include "base/foreign_keys.h"

const hl_key_rule hl_ignored_keys[] = {
    {"security.protocol sasl.* ssl.* client.id isolation.level max.poll.records",
     "a Kafka client setting needs kafka. in front, or -X"},
    {"minOffsetsPerTrigger maxTriggerDelay", "each trigger commits whatever has arrived"},
    {"includeHeaders", "the headers of messages are not read"},
    {"spark.hadoop.* fs.*", "Hadoop's file system settings are not read"},
    {"hoodie.metrics*", "Hudi's metrics reporters are not run"},
    {"hoodie.write.commit.callback.* hoodie.client.init.callback.classes", "no callbacks are made"},
    {"hoodie.datasource.hive_sync.* hoodie.*meta.sync.* hoodie.*meta_sync.*",
     "this setting of catalog sync is not supported"},
    {"hoodie.metadata.*", "Hoodlet does not set up or tune a metadata table"},
    {"hoodie.index.hbase.* hoodie.hbase.*", "there is no HBase index"},
    {"hoodie.payload.ordering.field hoodie.payload.event.time.field", "--order-by alone decides which row wins"},
    {"hoodie.merge.allow.duplicate.on.inserts", "an insert keeps every row, unless --drop-duplicates is given"},
    {"hoodie.write.lock.* hoodie.write.concurrency.* hoodie.client.heartbeat.*",
     "Hoodlet takes a lock of its own, which Hudi's writers do not see"},
    {"hoodie.compact.* hoodie.datasource.compaction.* hoodie.compaction.strategy",
     "compaction runs by itself, or as --compact-every says"},
    {0},
};
