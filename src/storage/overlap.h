#ifndef HL_STORAGE_OVERLAP_H
#define HL_STORAGE_OVERLAP_H

/* Ways to wait for many requests at once. On the local disk, only syncs are worth it. */

#include "base/pool.h"
#include "storage/errands.h"
#include "storage/storage.h"

/* As hl_pool_run, for tasks that mostly wait for `storage`. */
HL_MUST_USE hl_status hl_storage_each(hl_storage *storage, size_t count, hl_task task, void *context, hl_error *err);

/* Says that this data file will soon be given to hl_storage_open_data. */
void hl_storage_foresee(hl_storage *storage, const char *path, uint64_t size);

/* Opens a base file or log whose size is known from a listing or from writing it. Bytes that another engine has
 * appended since may be left out. The caller closes *out. */
HL_MUST_USE hl_status hl_storage_open_data(hl_storage *storage, const char *path, uint64_t size, hl_input **out,
                                           hl_error *err);

/* Files that are written, and not yet known to be durable. Any thread may add to it. A zeroed one has ended. */
typedef struct hl_uploads {
    hl_errands *errands; /* Those of remote storage, or else its own. */
    bool is_local;
    hl_errand_group group;
} hl_uploads;

/* Await or abandon the result. */
hl_uploads hl_uploads_begin(hl_storage *storage);

/* Finishes and closes `output`, which it takes. Given `uploads`, it may return first: the file is then durable only
 * once hl_uploads_await has succeeded. */
HL_MUST_USE hl_status hl_output_finish_among(hl_output *output, hl_uploads *uploads, hl_error *err);

/* Whether awaiting them would take no time. */
bool hl_uploads_have_ended(hl_uploads *uploads);

/* Returns `status`, the outcome so far, unless that is HL_OK. */
HL_MUST_USE hl_status hl_uploads_await(hl_uploads *uploads, hl_status status, hl_error *err);

/* Waits, and drops any failure. */
void hl_uploads_abandon(hl_uploads *uploads);

#endif
