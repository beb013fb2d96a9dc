#ifndef HL_INSPECT_INSPECT_H
#define HL_INSPECT_INSPECT_H

/* Reports on a table's settings, timeline and files, as rows. */

#include "base/runtime.h"
#include "columns/result.h"
#include "table/file_view.h"

/* What a report is about. It borrows everything. */
typedef struct hl_subject {
    hl_table *table;
    const hl_timeline *timeline;
    const hl_options *options;
    const hl_runtime *runtime;
    const char *name; /* Of the instant or log that was asked for, if any. */
} hl_subject;

/* Fills *out, which is zeroed, and which the caller frees whatever the outcome. */
typedef hl_status hl_report(const hl_subject *subject, hl_result *out, hl_error *err);

hl_report hl_report_timeline;
hl_report hl_report_files;
hl_report hl_report_log;

/* How far Kafka is ahead of a table. */
typedef struct hl_table_lag {
    uint64_t total;
    hl_buf by_partition; /* As `trips,0:15,1:0`, with spaces between topics. */
} hl_table_lag;

/* As an hl_report. `lag` is NULL if it is not known. */
HL_MUST_USE hl_status hl_report_table(const hl_subject *subject, hl_table_lag *lag, hl_result *out, hl_error *err);

/* Opens the table and makes the report. The caller releases `out`, which is zeroed on failure. */
HL_MUST_USE hl_status hl_report_run(hl_report *report, const char *location, const hl_options *options,
                                    const char *name, struct ArrowArrayStream *out, hl_error *err);

/* Appends the newest slices, now or as of the option `as-of`, by partition and file id. */
HL_MUST_USE hl_status hl_subject_list_slices(const hl_subject *subject, hl_file_slices *out, hl_error *err);

/* Adds a text cell, or a null if the text is empty. */
static inline void hl_result_add_unless_empty(hl_result *result, const char *text)
{
    hl_result_add_text(result, text && *text ? text : NULL);
}

#endif
