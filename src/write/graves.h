#ifndef HL_WRITE_GRAVES_H
#define HL_WRITE_GRAVES_H

/* Remembered deletes. Hudi forgets a delete once it is merged into a base file, and an older update can then bring the
 * key back; a grave keeps its ordering value for a period. Each commit that deletes writes one file of graves, named by
 * its instant, before it completes. */

#include "write/directory.h"
#include "write/journal.h"

/* A zeroed one remembers nothing, and is safe to free. */
typedef struct hl_graves {
    int64_t period_ms;
    size_t memory_bytes;
    hl_directory known; /* An entry's stamp is when it was dug, in seconds since 1970. */
    bool is_loaded;
    int64_t loaded_ms;
    int64_t now_ms; /* For the commit in progress. */
    hl_buf fresh;   /* Its graves, as the file will hold them; the older part may be in `spilled`. */
    hl_spill spilled;
} hl_graves;

/* Whether the next refresh reads the files, for which it needs a turn. */
bool hl_graves_are_due(const hl_graves *graves, int64_t now_ms);

/* Call it before each commit's first row. Reads the files if it never has, or may again and has not for a while; it
 * then removes those that have expired and joins old ones, which takes a turn with no commit sealed. */
HL_MUST_USE hl_status hl_graves_refresh(hl_graves *graves, hl_journal *journal, bool may_read_again, hl_error *err);

/* Whether the key was deleted, within the period, with a greater ordering value. */
HL_MUST_USE hl_status hl_graves_outrank(hl_graves *graves, hl_key_hash key, hl_view ordering, bool *out, hl_error *err);

HL_MUST_USE hl_status hl_graves_dig(hl_graves *graves, hl_key_hash key, hl_view ordering, hl_error *err);

/* Writes the graves dug since the last call. */
HL_MUST_USE hl_status hl_graves_write(hl_graves *graves, hl_table *table, const hl_time *commit, hl_error *err);

/* For a commit that is being undone. */
HL_MUST_USE hl_status hl_graves_retract(hl_table *table, const hl_time *commit, hl_error *err);

/* Forgets what was read, so that the next refresh reads it again. */
void hl_graves_free(hl_graves *graves);

#endif
