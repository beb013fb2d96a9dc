#ifndef HL_SERVICES_VERIFY_METADATA_H
#define HL_SERVICES_VERIFY_METADATA_H

/* The indexes of Hudi's metadata table against the files and rows that are there. */

#include "columns/summary.h"
#include "metadata/record_index.h"
#include "services/verify_checkup.h"

/* Some keys, whatever their order. */
typedef struct hl_key_digest {
    uint64_t count;
    uint64_t sum; /* Of their hashes. */
} hl_key_digest;

/* What the rows of one live file slice came to. */
typedef struct hl_slice_facts {
    hl_summary *summaries; /* For each column, while the slice is being read. */
    hl_key_digest keys;
    bool is_whole;
    char *wrong_statistics; /* What an index says of them that is not so. */
} hl_slice_facts;

struct hl_metadata_audit {
    hl_checkup *checkup;
    hl_metadata_store *store;
    hl_file_slices column_stats; /* Of those indexes; none if the table lacks them. */
    hl_file_slices partition_stats;
    hl_slice_facts *facts; /* Numbered as the checkup's slices are. */

    pthread_mutex_t lock;
    hl_error failure; /* The first in reading statistics; under the lock. */
};

/* After hl_verify_files: checks the index of files, and leaves `checkup->metadata` set if there is more to check. */
HL_MUST_USE hl_status hl_verify_metadata_begin(hl_checkup *checkup, hl_error *err);

/* Any thread may call these two, each for slices of its own. `stored` is the schema of `rows`. */
void hl_metadata_audit_add_rows(hl_metadata_audit *audit, size_t slice, const hl_field *stored, const hl_batch *rows);
void hl_metadata_audit_end_slice(hl_metadata_audit *audit, size_t slice, const hl_field *stored, bool is_whole);

/* After the rows. It frees `checkup->metadata`, and only that unless `status`, the outcome so far, is HL_OK. */
HL_MUST_USE hl_status hl_verify_metadata_end(hl_checkup *checkup, hl_status status, hl_error *err);

/* The rest is shared by its files. */

/* Takes `message`. */
void hl_metadata_audit_add(hl_checkup *checkup, hl_severity severity, const char *partition, char *message);

/* Sets *out, which the caller owns, if statistics would make a query skip rows of the slice. */
HL_MUST_USE hl_status hl_verify_statistics(hl_metadata_audit *audit, const hl_file_slice *slice, const hl_field *stored,
                                           const hl_summary *summaries, char **out, hl_error *err);

void hl_key_digest_add(hl_key_digest *digest, hl_view key);
HL_MUST_USE hl_status hl_verify_record_index(hl_metadata_audit *audit, hl_error *err);

#endif
