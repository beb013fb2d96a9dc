#include "write/sealed.h"

#include "write/state.h"

static hl_status complete(hl_writer *writer, hl_error *err)
{
    hl_sealed_commit *sealed = &writer->sealed;
    int64_t start_us = hl_monotonic_us();
    hl_status status = hl_uploads_await(&sealed->uploads, HL_OK, err);
    sealed->summary.files_us += hl_monotonic_us() - start_us;
    if (status == HL_OK)
        status = hl_turn_confirm(writer, &sealed->instant.time, err);
    if (status == HL_OK)
        status = hl_journal_complete(&writer->journal, &sealed->instant, sealed->metadata, err);
    hl_turn_end_batch(writer, status == HL_OK);
    hl_writer_refresh_files(writer);
    json_decref(sealed->metadata);
    sealed->metadata = NULL;
    return status;
}

hl_status hl_sealed_settle(hl_writer *writer, hl_error *err)
{
    hl_sealed_commit *sealed = &writer->sealed;
    if (sealed->metadata) {
        hl_status status = complete(writer, &sealed->failure);
        sealed->failure.status = status;
    }
    if (sealed->failure.status != HL_OK)
        *err = sealed->failure;
    return sealed->failure.status;
}

bool hl_writer_can_complete_at_once(hl_writer *writer)
{
    return hl_uploads_have_ended(&writer->sealed.uploads);
}

hl_status hl_writer_complete(hl_writer *writer, hl_commit_summary *out, hl_error *err)
{
    hl_status status = hl_sealed_settle(writer, err);
    *out = writer->sealed.summary;
    return status;
}

void hl_sealed_abandon(hl_sealed_commit *sealed)
{
    hl_uploads_abandon(&sealed->uploads);
    json_decref(sealed->metadata);
    sealed->metadata = NULL;
}
