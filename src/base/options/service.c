#include "base/option_table.h"

#define SWITCH .kind = HL_OPTION_BOOLEAN
#define AT_LEAST(lowest) .kind = HL_OPTION_INTEGER, .min = (lowest), .max = INT32_MAX

const hl_option_spec hl_service_options[] = {
    {{"services", "service", NULL, "true", "hoodie.table.services.enabled",
      "Compact, cluster, clean and archive beside writing"},
     SWITCH},

    {{"hoodie.write.concurrency.mode", "service", "single|optimistic", NULL, NULL,
      "With optimistic, every commit takes Hudi's lock; otherwise, only once another engine's heartbeat is seen"},
     .kind = HL_OPTION_CHOICE,
     .synonyms = "SINGLE_WRITER=single OPTIMISTIC_CONCURRENCY_CONTROL=optimistic"},
    {{"hoodie.write.lock.provider", "service", "file-system|storage|in-process", NULL, NULL,
      "Hudi's lock, by this name or its class: storage on S3, and file-system elsewhere"},
     .kind = HL_OPTION_CHOICE,
     .synonyms = "org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider=file-system "
                 "org.apache.hudi.client.transaction.lock.StorageBasedLockProvider=storage "
                 "org.apache.hudi.client.transaction.lock.InProcessLockProvider=in-process"},
    {{"hoodie.write.lock.filesystem.path", "service", "FOLDER", NULL, NULL,
      "The folder of Hudi's file-system lock; by default the table's .hoodie"},
     .kind = HL_OPTION_TEXT},
    {{"hoodie.write.lock.wait_time_ms", "service", "N", "60000", NULL,
      "How long to wait for another engine to release that lock"},
     AT_LEAST(0)},

    {{"auto-compact", "service", NULL, "true", NULL, "Compact beside writing"}, SWITCH},
    {{"compact-every", "service", "N", NULL, "hoodie.compact.inline.max.delta.commits",
      "Compact after this many commits; by default, each file group when its logs are large, many or old"},
     .kind = HL_OPTION_INTEGER,
     .min = 1},
    {{"hoodie.datasource.compaction.async.enable", "service", NULL, "true", NULL,
      "If this is false and hoodie.compact.inline is not true, compaction runs only by hand"},
     SWITCH},
    {{"hoodie.compact.inline", "service", NULL, "false", NULL,
      "Keeps compaction on; it runs beside writing either way"},
     SWITCH},

    {{"auto-clean", "service", NULL, "true", "hoodie.clean.automatic", "Clean beside writing"}, SWITCH},
    {{"clean-every", "service", "N", "1", "hoodie.clean.max.commits hoodie.clean.trigger.max.commits",
      "Clean after this many commits"},
     AT_LEAST(1)},
    {{"clean-policy", "service", "commits|versions|hours", NULL, "hoodie.cleaner.policy hoodie.clean.policy",
      "Which retention counts; by default the first of the next three that is given"},
     .kind = HL_OPTION_CHOICE,
     .synonyms = "KEEP_LATEST_COMMITS=commits KEEP_LATEST_FILE_VERSIONS=versions KEEP_LATEST_BY_HOURS=hours"},
    {{"retain-commits", "service", "N", "10", "hoodie.cleaner.commits.retained hoodie.clean.commits.retained",
      "Keep the files of this many commits; unless it is given, also those of the last five minutes"},
     AT_LEAST(1)},
    {{"retain-versions", "service", "N", "3", "hoodie.cleaner.fileversions.retained hoodie.clean.fileversions.retained",
      "Keep this many versions of each file group"},
     AT_LEAST(1)},
    {{"retain-hours", "service", "N", "24", "hoodie.cleaner.hours.retained hoodie.clean.hours.retained",
      "Keep the files of the commits of this many hours"},
     AT_LEAST(0)},

    {{"auto-archive", "service", NULL, "true", "hoodie.archive.automatic", "Archive beside writing"}, SWITCH},
    {{"keep-min-commits", "service", "N", "20", "hoodie.keep.min.commits", "Archiving leaves this many commits active"},
     AT_LEAST(1)},
    {{"keep-max-commits", "service", "N", "30", "hoodie.keep.max.commits",
      "Archive once more commits than this are active"},
     AT_LEAST(2)},

    {{"dry-run", "upkeep", NULL, "false", NULL, "Show what would be done, and change nothing"}, SWITCH},

    {{"list", "savepoint", NULL, "false", NULL, "List the savepoints"}, SWITCH},
    {{"delete", "savepoint", NULL, "false", NULL, "Delete the savepoint"}, SWITCH},
    {{"comment", "savepoint", "TEXT", NULL, NULL, "A note to keep with the savepoint"}, .kind = HL_OPTION_TEXT},

    {{"hoodie.metadata.compact.max.delta.commits", "service", "N", NULL, NULL,
      "Compact the metadata table after this many commits; by default 10, and up to 100 while its logs are small"},
     AT_LEAST(1)},
    {.info = {0}},
};
