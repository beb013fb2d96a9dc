#ifndef HL_METADATA_SUMMARY_STATS_H
#define HL_METADATA_SUMMARY_STATS_H

/* A column's summary as the metadata table stores it, and back. `is_typed` chooses the form of Hudi 1.1 and later. */

#include "columns/summary.h"
#include "metadata/record.h"

/* The older form holds decimals at one precision and scale. */
bool hl_stats_can_hold(const hl_field *field, bool is_typed);

/* Room for what stored statistics do not borrow from their summary. */
typedef struct hl_stats_scratch {
    char min[sizeof(hl_int128)];
    char max[sizeof(hl_int128)];
    char details[sizeof "38,38"];
} hl_stats_scratch;

/* Borrows from all three. The file's name is left to the caller. */
hl_column_stats hl_stats_of_summary(const hl_summary *summary, const hl_field_path *column, bool is_typed,
                                    hl_stats_scratch *scratch);

/* Fills `out`, which is empty. False if the statistics are incomplete, or of a type that the column had before. */
bool hl_summary_of_stats(const hl_column_stats *stats, const hl_field *field, bool is_typed, hl_summary *out);

#endif
