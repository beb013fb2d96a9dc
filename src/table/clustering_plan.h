#ifndef HL_TABLE_CLUSTERING_PLAN_H
#define HL_TABLE_CLUSTERING_PLAN_H

/* What a clustering's requested file says, in Java's form, so that either side can run the other's. */

#include "table/file_view.h"

#define HL_CLUSTERING_SORT_KEY "hoodie.clustering.plan.strategy.sort.columns"

/* Slices whose rows are shared out among some new file groups. */
typedef struct hl_clustering_group {
    hl_file_slices slices;
    size_t output_count;
} hl_clustering_group;

/* It owns everything. A zeroed one is empty. */
typedef struct hl_clustering_plan {
    HL_VEC(hl_clustering_group) groups;
    char *sort_by; /* Fields separated by commas, or NULL. */
} hl_clustering_plan;

/* For hl_instant_write. The caller owns the result. */
json_t *hl_clustering_plan_encode(const hl_table *table, const hl_clustering_plan *plan);

/* The slices have their files' names, and no sizes or times. Free `out` on failure too. */
HL_MUST_USE hl_status hl_clustering_plan_read(hl_table *table, const hl_instant *instant, hl_clustering_plan *out,
                                              hl_error *err);

void hl_clustering_plan_free(hl_clustering_plan *plan);

#endif
