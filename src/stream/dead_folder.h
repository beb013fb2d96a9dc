#ifndef HL_STREAM_DEAD_FOLDER_H
#define HL_STREAM_DEAD_FOLDER_H

/* The folder of `--dead-letters`, which gains each letter exactly once. A batch's letters are made durable under hidden
 * names, its commit names the batch, and only then do the files get their real names. After a crash, the table thus
 * says of each hidden file whether to show it or to remove it. Several tables may share a folder. */

#include "stream/dead_letter.h"
#include "write/writer.h"

typedef struct hl_dead_folder hl_dead_folder;

/* Changes nothing. Without `--dead-letters`, *out is NULL. The caller owns *out. */
HL_MUST_USE hl_status hl_dead_folder_open(const hl_options *options, const char *table_location, hl_dead_folder **out,
                                          hl_error *err);

/* Checks that the folder can be written, and deals with what a dead run left there. */
HL_MUST_USE hl_status hl_dead_folder_start(hl_dead_folder *folder, const hl_writer *writer, hl_error *err);

HL_MUST_USE hl_status hl_dead_folder_add(hl_dead_folder *folder, const hl_dead_letter *letter, hl_error *err);

/* Before a commit: makes its letters durable, and adds their name to its extra metadata. */
HL_MUST_USE hl_status hl_dead_folder_seal(hl_dead_folder *folder, hl_properties *extra, hl_error *err);

/* Whether publishing must follow that commit, before another letter is added. */
bool hl_dead_folder_awaits_commit(const hl_dead_folder *folder);

/* After that commit. */
HL_MUST_USE hl_status hl_dead_folder_publish(hl_dead_folder *folder, const hl_writer *writer, const hl_time *instant,
                                             hl_error *err);

/* Removes the letters that were not sealed. Accepts NULL. */
void hl_dead_folder_free(hl_dead_folder *folder);

#endif
