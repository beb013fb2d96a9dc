#ifndef HL_TABLE_CLUSTERING_PARTITIONS_H
#define HL_TABLE_CLUSTERING_PARTITIONS_H

/* The options that keep clustering to some partitions. */

#include "base/options.h"

/* HL_BAD_OPTION if the pattern for partitions cannot be used. */
HL_MUST_USE hl_status hl_clustering_partitions_check(const hl_options *options, hl_error *err);

/* Whether the filter's answer for one partition depends on which others there are. */
bool hl_clustering_partitions_are_ranked(const hl_options *options);

/* Sorts `paths`, and drops those that the options leave out. */
HL_MUST_USE hl_status hl_clustering_partitions_filter(const hl_options *options, hl_names *paths, hl_error *err);

#endif
