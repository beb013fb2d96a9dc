#ifndef HL_SERVICES_VERIFY_CHECKUP_H
#define HL_SERVICES_VERIFY_CHECKUP_H

/* What the checks of `verify` share: the table as they see it, and what they have found. */

#include "base/options.h"
#include "services/verify.h"
#include "table/file_view.h"

typedef enum hl_severity {
    HL_WARNING,
    HL_DAMAGE,
} hl_severity;

/* It owns its strings, but for `check`. It has a command, advice or both. */
typedef struct hl_finding {
    hl_severity severity;
    const char *check;
    char *partition; /* NULL if it is about the whole table. */
    char *message;
    char *command; /* For a shell; running it mends the fault. */
    char *advice;
} hl_finding;

typedef HL_VEC(hl_finding) hl_findings;

typedef struct hl_metadata_audit hl_metadata_audit;

typedef struct hl_checkup {
    hl_table *table;
    hl_options *options; /* With those that the table remembers. */
    const hl_runtime *runtime;
    const hl_verify_observer *observer;
    char *shell_location; /* The table, as one word of a command. */
    char *obstacle;       /* Why Hoodlet cannot write to it; NULL if it can. */

    hl_timeline timeline;
    hl_file_slices slices;       /* The live ones whose files are all there, by partition and file id. */
    hl_metadata_audit *metadata; /* Set while rows are read, if it is to hear of them. */
    hl_findings findings;
    hl_verify_summary *summary;
} hl_checkup;

/* Takes `message`. The result is borrowed until the next finding. */
hl_finding *hl_checkup_add(hl_checkup *checkup, hl_severity severity, const char *check, const char *partition,
                           char *message);

/* A file that the table needs is gone or damaged, as `message` says. */
void hl_checkup_add_lost_file(hl_checkup *checkup, const char *partition, bool is_missing, const char *message);

/* Takes `command`, a run of Hoodlet that writes to the table. Where that would be refused, advice stands in for it. */
void hl_finding_mend_with(const hl_checkup *checkup, hl_finding *finding, char *command);

void hl_finding_free(hl_finding *finding);

/* The caller owns the results. */
char *hl_shell_word(const char *text);
char *hl_partition_phrase(const char *partition); /* "partition 'a'", or "the table" */

/* How many slices from `first` on are of its partition. */
size_t hl_checkup_partition_size(const hl_checkup *checkup, size_t first);

/* Missing, cut and stray files, by listings and commits alone. It fills `slices`. Beside a writer, it may find faults
 * that are gone a moment later. */
HL_MUST_USE hl_status hl_verify_files(hl_checkup *checkup, hl_error *err);

/* Reads every row: damaged files, duplicate keys, and rows in the wrong partition or bucket. */
HL_MUST_USE hl_status hl_verify_rows(hl_checkup *checkup, hl_error *err);

/* Unfinished instants, small files and overdue services. */
HL_MUST_USE hl_status hl_verify_upkeep(hl_checkup *checkup, hl_error *err);

#endif
