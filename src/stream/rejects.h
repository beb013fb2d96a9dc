#ifndef HL_STREAM_REJECTS_H
#define HL_STREAM_REJECTS_H

/* The bad records of one parcel. Each step of a track finds its own, so they are noted first and dealt with in order.
 */

#include "stream/parcel.h"
#include "stream/pipeline.h"

/* A zeroed one is empty. */
typedef struct hl_rejects {
    HL_VEC(struct hl_reject) list;
    hl_buf reasons;
} hl_rejects;

void hl_rejects_add(hl_rejects *rejects, size_t record, const char *reason);

/* Fails with the place and the reason of the earliest, if there is any. */
HL_MUST_USE hl_status hl_rejects_blame(hl_rejects *rejects, const hl_parcel *parcel, hl_error *err);

/* Makes each a dead letter of the pipeline's next commit. On the coordinator. */
HL_MUST_USE hl_status hl_rejects_post(hl_rejects *rejects, const hl_parcel *parcel, hl_pipeline *pipeline,
                                      hl_error *err);

void hl_rejects_free(hl_rejects *rejects);

#endif
