#ifndef HL_STREAM_TRACK_H
#define HL_STREAM_TRACK_H

/* One task's way through a pipeline: a parcel is decoded, transformed and keyed on any thread, and then delivered on
 * the coordinator. A track keeps its memory from parcel to parcel. */

#include "stream/parcel.h"
#include "stream/pipeline.h"

typedef struct hl_track hl_track;

/* Borrows `pipeline`, and is good until its schema is next set. */
hl_track *hl_track_new(hl_pipeline *pipeline);

/* Accepts NULL. */
void hl_track_free(hl_track *track);

/* How many of the parcel's first records can go through a track together; at least one. */
size_t hl_track_fit(const hl_pipeline *pipeline, const hl_parcel *parcel);

/* Any thread. Copies `parcel`, and borrows what it points to until the delivery. Without dead letters, a bad record is
 * HL_BAD_INPUT, with its place. */
HL_MUST_USE hl_status hl_track_prepare(hl_track *track, const hl_parcel *parcel, hl_error *err);

/* Adds the parcel's first `*consumed` records to the pipeline's next commit; the rest need another schema. Parcels must
 * be delivered in their order. */
HL_MUST_USE hl_status hl_track_deliver(hl_track *track, size_t *consumed, hl_error *err);

#endif
