#ifndef HL_WRITE_MARKERS_H
#define HL_WRITE_MARKERS_H

/* Markers name the files that an instant is about to write, so that whoever rolls it back, Java too, finds them. */

#include "table/file_view.h"

/* Adds the line for one file. `is_new_group` is false for another version of a base file. */
void hl_markers_add(const hl_table *table, const char *partition, const char *name, bool is_new_group, hl_buf *lines);

/* In the form of Java's timeline server, which covers any number of files with one object. Once for each instant. */
HL_MUST_USE hl_status hl_markers_write(hl_table *table, const hl_time *time, hl_view lines, hl_error *err);

/* Appends the marked paths, relative to the table, in either of Java's forms. */
HL_MUST_USE hl_status hl_markers_read(hl_table *table, const hl_time *time, hl_names *out, hl_error *err);

/* A new name for a folder that goes with the instant's markers. The caller owns the result. */
char *hl_markers_new_folder(const hl_time *time);

HL_MUST_USE hl_status hl_markers_remove(hl_table *table, const hl_time *time, hl_error *err);

/* The same for those of hl_markers_write, which takes no listing. */
HL_MUST_USE hl_status hl_markers_remove_own(hl_table *table, const hl_time *time, hl_error *err);

/* Removes drafts, and the markers of instants that are not pending. Only while nothing is being written. */
HL_MUST_USE hl_status hl_markers_sweep(hl_table *table, const hl_timeline *timeline, hl_error *err);

#endif
