#ifndef HL_WRITE_GIVE_WAY_H
#define HL_WRITE_GIVE_WAY_H

/* A clustering replaces file groups by what they held when it was planned, so it would undo any later change to them.
 * The change has the right of way: the clustering leaves the timeline before that commit begins. Only
 * one that another process is running, which could go on making files, is waited for. */

#include "table/clustering_plan.h"
#include "write/writer.h"

/* The clustering that this process is running. A zeroed one is none. */
typedef struct hl_running_clustering {
    hl_time time;
    void (*stop)(void *context); /* Once it returns, the job makes no more files and will never complete. */
    void *context;
} hl_running_clustering;

/* Withdraws the clusterings that hold a file group with pending rows. */
HL_MUST_USE hl_status hl_give_way_to_pending_rows(hl_writer *writer, hl_error *err);

/* Withdraws the clustering that holds this file group, if there is one. */
HL_MUST_USE hl_status hl_give_way_to_change(hl_writer *writer, const hl_file_slice *changed, hl_error *err);

/* Removes a pending clustering's files and then its instant. After a crash on the way, the plan is still good. */
HL_MUST_USE hl_status hl_clustering_withdraw(hl_writer *writer, const hl_instant *instant,
                                             const hl_clustering_plan *plan, hl_error *err);

/* Removes what earlier tries at a pending clustering wrote. */
HL_MUST_USE hl_status hl_clustering_remove_files(hl_table *table, const hl_instant *instant, hl_error *err);

#endif
