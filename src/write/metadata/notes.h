#ifndef HL_WRITE_METADATA_NOTES_H
#define HL_WRITE_METADATA_NOTES_H

/* What the writers of files know and the metadata table will ask, kept until the commit. It only saves work: a file
 * without a note is read back. */

#include <pthread.h>

#include "base/intern.h"
#include "table/commit.h"
#include "write/metadata/stat_columns.h"

typedef struct hl_file_note {
    unsigned edition;      /* Of the columns that the summaries are of. */
    hl_summary *summaries; /* NULL if they are not all known. */
    size_t summary_count;
    hl_file_slice previous; /* What a base file supersedes; zeroed unless that is wanted. */
} hl_file_note;

typedef struct hl_notes {
    pthread_mutex_t lock; /* Guards the rest. */
    hl_intern paths;
    HL_VEC(hl_file_note *) notes; /* Numbered as `paths` are. */
    size_t bytes;
    size_t byte_limit;
} hl_notes;

/* What the writers of one commit or job are to note. A zeroed one asks for nothing. */
typedef struct hl_note_request {
    hl_notes *notes;
    hl_stat_columns columns;
    unsigned edition;
    bool wants_previous;
} hl_note_request;

void hl_notes_init(hl_notes *notes, size_t byte_limit);

/* Any thread may. Takes `summaries`, which may be NULL. */
void hl_notes_add(const hl_note_request *request, const hl_write_stat *stat, hl_summary *summaries);

/* Any thread may. NULL if there is none; borrowed until the notes are cleared. */
const hl_file_note *hl_notes_find(hl_notes *notes, const char *partition, const char *name);

/* Forgets all notes, unless a job may still need some and there is room for them. */
void hl_notes_tidy(hl_notes *notes, bool are_needed);

void hl_notes_free(hl_notes *notes);

#endif
