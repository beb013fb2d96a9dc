#ifndef HL_METADATA_READER_H
#define HL_METADATA_READER_H

/* The records of one file slice of the metadata table, merged, in the order of their keys. It holds one block of each
 * HFile in memory, and the keys of the delete blocks. */

#include "metadata/store.h"

/* Used by one thread at a time. */
typedef struct hl_metadata_reader hl_metadata_reader;

/* Borrows `store`, and nothing of `slice`. The caller owns *out. */
HL_MUST_USE hl_status hl_metadata_reader_open(hl_metadata_store *store, const hl_file_slice *slice,
                                              hl_metadata_reader **out, hl_error *err);

/* At most so many records will come. */
size_t hl_metadata_reader_count(const hl_metadata_reader *reader);

/* Records are borrowed until the next call. None is deleted, nor is any file in one; the files are sorted by name. */

/* *out is NULL at the end. */
HL_MUST_USE hl_status hl_metadata_reader_next(hl_metadata_reader *reader, const hl_metadata_record **out,
                                              hl_error *err);

/* Makes hl_metadata_reader_next go on from the first key that is not below `key`, such as a prefix. */
HL_MUST_USE hl_status hl_metadata_reader_seek(hl_metadata_reader *reader, hl_view key, hl_error *err);

/* *out is NULL if there is no such key. Keys that are looked up in rising order read no block twice. */
HL_MUST_USE hl_status hl_metadata_reader_find(hl_metadata_reader *reader, hl_view key, const hl_metadata_record **out,
                                              hl_error *err);

/* The key that was just read had this many records since it was last deleted or compacted. */
size_t hl_metadata_reader_versions(const hl_metadata_reader *reader);

/* One of them as it is stored, the oldest first. It takes the place of the merged record. */
HL_MUST_USE hl_status hl_metadata_reader_version(hl_metadata_reader *reader, size_t number,
                                                 const hl_metadata_record **out, hl_error *err);

/* Accepts NULL. */
void hl_metadata_reader_free(hl_metadata_reader *reader);

#endif
