#ifndef HL_METADATA_STORE_H
#define HL_METADATA_STORE_H

/* A table's metadata table, and which of its files and blocks count. */

#include <pthread.h>

#include "base/intern.h"
#include "metadata/keys.h"
#include "metadata/record.h"
#include "table/file_view.h"

/* Any thread may use it between two refreshes. */
typedef struct hl_metadata_store {
    hl_table *data; /* Borrowed. */
    hl_timeline data_timeline;
    hl_table *table; /* The metadata table itself. It owns its storage, for which see hl_metadata_open_file. */
    hl_timeline timeline;

    pthread_mutex_t lock; /* Over the rest. */
    hl_file_view *view;   /* NULL until it is needed. */
    hl_intern schemas;
    HL_VEC(hl_metadata_decoder *) decoders; /* Numbered as `schemas` are. */
} hl_metadata_store;

/* Whether the table's properties say that this index is complete. */
bool hl_metadata_has_index(const hl_table *data, const char *index);

/* Borrows `data` and copies its timeline. HL_NOT_FOUND if there is no metadata table. The caller owns *out. */
HL_MUST_USE hl_status hl_metadata_store_open(hl_table *data, const hl_timeline *data_timeline, hl_metadata_store **out,
                                             hl_error *err);

/* Lists its timeline again, and forgets which files it had. No reader may be open. */
HL_MUST_USE hl_status hl_metadata_store_refresh(hl_metadata_store *store, const hl_timeline *data_timeline,
                                                hl_error *err);

/* Whether blocks of this instant count. The metadata table commits first, so the table itself must have followed. */
bool hl_metadata_instant_counts(const hl_metadata_store *store, const hl_time *time);

/* The oldest completed write of the table that the metadata table has not heard of, or NULL. Borrowed. */
const hl_instant *hl_metadata_missed_write(const hl_metadata_store *store);

/* HL_CORRUPT, naming that write, if there is one. */
HL_MUST_USE hl_status hl_metadata_check_current(const hl_metadata_store *store, hl_error *err);

/* Whether it may tell of commits that had not completed by the data timeline's time, in a way that cannot be left out.
 * Its files and their statistics stay true then; the places of keys, and the statistics of partitions, do not. */
bool hl_metadata_is_ahead(const hl_metadata_store *store);

/* Replaces *out by the newest slice of each file group of an index, numbered as hl_metadata_group_of does. HL_CORRUPT
 * if a group or a committed file is missing; HL_UNSUPPORTED for a record index that is kept by partition. */
HL_MUST_USE hl_status hl_metadata_slices(hl_metadata_store *store, const char *index, hl_file_slices *out,
                                         hl_error *err);

/* As hl_storage_foresee and hl_storage_open_data, which a storage under another cannot do by itself. */
void hl_metadata_foresee(const hl_metadata_store *store, const hl_file_slice *slice);
HL_MUST_USE hl_status hl_metadata_open_file(const hl_metadata_store *store, const char *index, const hl_data_file *file,
                                            hl_input **out, hl_error *err);

/* Each schema is parsed once. *out is borrowed from the store. */
HL_MUST_USE hl_status hl_metadata_find_decoder(hl_metadata_store *store, hl_view schema_json,
                                               const hl_metadata_decoder **out, hl_error *err);

/* Accepts NULL. */
void hl_metadata_store_free(hl_metadata_store *store);

#endif
