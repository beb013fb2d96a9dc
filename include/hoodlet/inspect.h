#ifndef HOODLET_INSPECT_H
#define HOODLET_INSPECT_H

/* Facts about the table at `location`, as rows; docs/reading.md lists their columns, and more may be added. None of
 * these changes the table. The caller releases `out`, which is left released on failure. */

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One row: settings, schema, sizes, the last commit, the Kafka offsets, the lock's holder and, given the
 * option `brokers`, the lag. */
HL_PUBLIC HL_MUST_USE hl_status hl_inspect_table(const char *location, const hl_options *options,
                                                 struct ArrowArrayStream *out, hl_error *err);

/* A row for each active instant, oldest first; with the option `all`, for each archived one too. If `instant` is not
 * NULL: only the instants of that time, active or archived, each with its plan or metadata. */
HL_PUBLIC HL_MUST_USE hl_status hl_inspect_timeline(const char *location, const hl_options *options,
                                                    const char *instant, struct ArrowArrayStream *out, hl_error *err);

/* A row for the newest slice of each file group, now or as of the option `as-of`. */
HL_PUBLIC HL_MUST_USE hl_status hl_inspect_files(const char *location, const hl_options *options,
                                                 struct ArrowArrayStream *out, hl_error *err);

/* A row for each block of a log file. `log` is its name or path, or a file id, for all the logs of that slice. */
HL_PUBLIC HL_MUST_USE hl_status hl_inspect_log(const char *location, const hl_options *options, const char *log,
                                               struct ArrowArrayStream *out, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
