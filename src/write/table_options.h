#ifndef HL_WRITE_TABLE_OPTIONS_H
#define HL_WRITE_TABLE_OPTIONS_H

/* Options against what a table stores: Hudi's own properties, and `hoodlet.*` ones for the rest. */

#include "base/options.h"
#include "table/table.h"

#define HL_OPTION_KEY_GENERATOR "hoodie.datasource.write.keygenerator.type"
#define HL_OPTION_BUCKET_FIELDS "hoodie.bucket.index.hash.field"
#define HL_OPTION_TIMEBASED "hoodie.keygen.timebased."

/* Rewrites options that stand for others, such as a payload class, in the others' terms. */
HL_MUST_USE hl_status hl_table_options_normalize(hl_options *options, hl_error *err);

/* Adds to `options` what the table remembers. An option that the table fixes otherwise is HL_BAD_OPTION, naming both
 * sides, unless `may_differ`. */
HL_MUST_USE hl_status hl_table_options_recall(const hl_table *table, bool may_differ, hl_options *options,
                                              hl_error *err);

/* Sets in `out` each `hoodlet.*` property that `stored` lacks, or has otherwise, for these options. */
void hl_table_options_remember(const hl_options *options, const hl_properties *stored, hl_properties *out);

/* The configuration of a new table at `location`, for hl_table_create. Free `out` on failure too. */
HL_MUST_USE hl_status hl_table_options_to_config(const hl_options *options, const char *location, hl_table_config *out,
                                                 hl_error *err);

/* Sets the properties by which Java's key generator formats time partitions as these options do. */
void hl_table_options_store_timebased(const hl_options *options, hl_properties *out);

/* For a new table: sets the options that were not given as the input's format needs them. */
HL_MUST_USE hl_status hl_table_options_suit_format(hl_options *options, hl_error *err);

#endif
