#include "hoodlet/upkeep.h"

#include "base/log.h"
#include "services/compaction.h"

static hl_status compact_all(hl_writer *writer, hl_error *err)
{
    for (size_t done = 0;; done++) {
        hl_compaction *compaction = NULL;
        hl_status status = hl_compaction_begin(writer, true, &compaction, err);
        if (!compaction) {
            if (status == HL_OK && done == 0)
                hl_log(HL_LOG_INFO, "there are no logs to compact");
            return status;
        }
        status = hl_compaction_run(compaction, err);
        if (status == HL_OK)
            status = hl_compaction_complete(compaction, err);
        hl_compaction_free(compaction);
        if (status != HL_OK)
            return status;
    }
}

hl_status hl_compact(const char *location, const hl_options *options, hl_error *err)
{
    hl_runtime runtime;
    hl_storage *storage = NULL;
    hl_writer *writer = NULL;
    hl_runtime_init(&runtime, options);
    hl_status status = hl_storage_open(location, options, &storage, err);
    if (status == HL_OK)
        status = hl_writer_open_for_upkeep(storage, options, &runtime, &writer, err);
    if (status == HL_OK)
        status = compact_all(writer, err);
    hl_writer_free(writer);
    hl_storage_free(storage);
    hl_runtime_free(&runtime);
    return status;
}
