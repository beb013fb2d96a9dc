#ifndef HL_METADATA_RECORD_INDEX_H
#define HL_METADATA_RECORD_INDEX_H

/* Which file groups of the table hold some keys. */

#include "columns/column.h"
#include "metadata/store.h"

/* A zeroed one is safe to free. */
typedef struct hl_record_index {
    hl_metadata_store *store; /* Borrowed. */
    hl_file_slices slices;
} hl_record_index;

/* Owns its strings. */
typedef struct hl_group_name {
    char *partition;
    char *file_id;
    size_t key_count; /* Of those that were looked for; 0 if it is only a former place of some. */
} hl_group_name;

typedef HL_VEC(hl_group_name) hl_group_names;

/* The index names one place for each key, so it misleads once the table may hold a key twice. The first of these
 * records that, for as long as the index lives; it must precede the commit. */
HL_MUST_USE hl_status hl_record_index_note_repeats(hl_metadata_store *store, hl_error *err);
HL_MUST_USE hl_status hl_record_index_has_repeats(hl_metadata_store *store, bool *out, hl_error *err);

/* HL_UNSUPPORTED, with the reason, if there is none that can tell where keys are at the store's data timeline. */
HL_MUST_USE hl_status hl_record_index_open(hl_metadata_store *store, hl_record_index *out, hl_error *err);

/* Replaces *out by the groups, sorted and each once. Former places that the index still tells of are among them, since
 * a key that Java stored twice looks like one that has moved. HL_UNSUPPORTED for a key that it may fail to find. */
HL_MUST_USE hl_status hl_record_index_find(const hl_record_index *index, const hl_column *keys, hl_group_names *out,
                                           hl_error *err);

/* About the bytes that looking up so many keys reads of these slices of it; all of them for SIZE_MAX. */
uint64_t hl_record_index_cost(const hl_file_slice *slices, size_t slice_count, size_t key_count);

void hl_record_index_free(hl_record_index *index);
void hl_group_names_free(hl_group_names *names);

#endif
