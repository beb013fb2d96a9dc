#include "stream/load/run.h"
#include "stream/track.h"

/* An observer may have to wait for a lock, as Python's does. */
#define REPORT_PERIOD_US 50000

typedef struct loading {
    hl_load *load;
    hl_track **tracks; /* One for each lane of the pass. */
} loading;

static hl_origin origin_in_chunk(const void *context, size_t record)
{
    const hl_file_chunk *chunk = context;
    if (chunk->origins.count)
        return chunk->origins.items[record];
    return (hl_origin){chunk->file->name, 0, (int64_t)chunk->places.items[record], .timestamp_ms = -1};
}

static void blame_in_chunk(const void *chunk, size_t record, const char *reason, hl_error *err)
{
    err->status = hl_file_chunk_blame(chunk, record, reason, err);
}

static hl_status prepare_chunk(void *context, size_t lane, const hl_file_chunk *chunk, hl_error *err)
{
    const loading *self = context;
    hl_parcel parcel = {chunk->records, origin_in_chunk, blame_in_chunk, chunk, chunk->origins.count > 0};
    return hl_track_prepare(self->tracks[lane], &parcel, err);
}

static hl_status deliver_chunk(void *context, size_t lane, const hl_file_chunk *chunk, double fraction_done,
                               hl_error *err)
{
    const loading *self = context;
    hl_load *load = self->load;
    size_t consumed;
    hl_status status = hl_track_deliver(self->tracks[lane], &consumed, err);
    if (status == HL_OK && consumed < chunk->records.count)
        return hl_file_chunk_blame(chunk, consumed,
                                   "a value needs a wider type than the file declares, or the file has changed", err);
    const hl_outcomes *outcomes = &load->pipeline.pending;
    load->progress.records = outcomes->read;
    load->progress.nulled = outcomes->nulled;
    load->progress.filtered = outcomes->filtered;
    load->progress.dead_letters = outcomes->dead;
    load->progress.fraction_done = fraction_done;
    if (hl_monotonic_us() >= load->next_report_us) {
        hl_load_report(load);
        load->next_report_us = hl_monotonic_us() + REPORT_PERIOD_US;
    }
    return status;
}

hl_status hl_load_add_rows(hl_load *load, hl_error *err)
{
    size_t lane_count = hl_pass_lanes(&load->runtime);
    loading self = {load, (hl_track **)hl_alloc(lane_count, sizeof(hl_track *))};
    for (size_t i = 0; i < lane_count; i++)
        self.tracks[i] = hl_track_new(&load->pipeline);

    load->progress = (hl_write_progress){.stage = HL_WRITE_LOADING};
    hl_pass pass = {load->files.items, load->files.count,     &load->settings,
                    .context = &self,  .work = prepare_chunk, .finish = deliver_chunk};
    hl_status status = hl_pass_run(&pass, err);

    for (size_t i = 0; i < lane_count; i++)
        hl_track_free(self.tracks[i]);
    free((void *)self.tracks);
    return status;
}
