#ifndef HL_STREAM_LOAD_RUN_H
#define HL_STREAM_LOAD_RUN_H

/* What the steps of one load share. */

#include "stream/load/load.h"
#include "stream/load/pass.h"
#include "stream/pipeline.h"

typedef struct hl_load {
    hl_options *options;
    hl_names paths;
    HL_VEC(hl_load_file) files;
    hl_runtime runtime;
    hl_writer *writer;
    hl_pipeline pipeline;
    hl_source_settings settings;
    hl_input_rules rules;
    hl_field schema; /* Of the input. */
    const hl_write_observer *observer;
    hl_write_progress progress;
    int64_t next_report_us;
} hl_load;

static inline void hl_load_report(const hl_load *load)
{
    if (load->observer)
        load->observer->report(load->observer->context, &load->progress);
}

/* Sets `files`. For dead letters, the option `format` becomes that of the messages inside them. */
HL_MUST_USE hl_status hl_load_list_files(hl_load *load, const char *const *paths, size_t count, hl_error *err);

/* Sets `schema`. If it must be inferred or may evolve, this reads all the input, so that no late value is a surprise.
 */
HL_MUST_USE hl_status hl_load_find_schema(hl_load *load, hl_error *err);

/* Gives every record to the writer. */
HL_MUST_USE hl_status hl_load_add_rows(hl_load *load, hl_error *err);

#endif
