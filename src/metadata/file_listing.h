#ifndef HL_METADATA_FILE_LISTING_H
#define HL_METADATA_FILE_LISTING_H

/* The table's partitions and files, from the index of files in place of a listing. Used by one thread at a time. */

#include "metadata/reader.h"

/* The caller frees *out. */
HL_MUST_USE hl_status hl_file_listing_open(hl_metadata_store *store, hl_metadata_reader **out, hl_error *err);

/* Fills `out`, which is empty, with the partition paths, sorted; "" for an unpartitioned table. */
HL_MUST_USE hl_status hl_file_listing_partitions(hl_metadata_reader *listing, hl_names *out, hl_error *err);

/* Appends the partition's files, by name. HL_NOT_FOUND if the index has no record of it. */
HL_MUST_USE hl_status hl_file_listing_files(hl_metadata_reader *listing, const char *partition, hl_entries *out,
                                            hl_error *err);

#endif
