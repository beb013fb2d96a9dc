#ifndef HL_WRITE_STATE_H
#define HL_WRITE_STATE_H

/* What a writer is made of: for this room, and for the services that work beside it on the coordinator's thread. */

#include "write/give_way.h"
#include "write/index.h"
#include "write/lifetimes.h"
#include "write/metadata/keeper.h"
#include "write/position.h"
#include "write/sealed.h"
#include "write/turn.h"

struct hl_writer {
    hl_storage *storage;
    const hl_runtime *runtime;
    hl_options *options;
    hl_table_config config; /* Of the table as it is or will be. It never changes, so any thread may read it. */
    hl_dialect dialect;
    hl_write_settings settings;
    hl_lifetimes lifetimes;
    bool erases_first; /* A table is there, to be overwritten at the commit. */

    hl_table_schema schema; /* `avro_json` is NULL while there is none. */
    bool rewrites_all;      /* The next commit gives every file group a new base file, in this schema. */
    hl_keying keying;
    bool names_lone_key_field;

    unsigned manner;
    hl_names topics; /* Those that a stream began with; other writers have none. */
    hl_turn turn;
    hl_journal journal;
    hl_carried_position position;
    hl_layout layout;
    hl_index index;
    hl_file_context files; /* Set up once there are both a table and a schema. */
    hl_spill spill;
    hl_sealed_commit sealed;

    hl_running_clustering clustering;
    uint32_t clustered_stamp; /* The index's, when this run last completed one. */
};

/* As hl_writer_open, for running services by hand: the table must exist, and the options given are not remembered. */
HL_MUST_USE hl_status hl_writer_open_for_upkeep(hl_storage *storage, const hl_options *options,
                                                const hl_runtime *runtime, unsigned manner, hl_writer **out,
                                                hl_error *err);

/* Takes the first turn, and makes the table. */
HL_MUST_USE hl_status hl_writer_make_table(hl_writer *writer, hl_error *err);

/* Takes the schema of the table's newest commit, if there is one. */
HL_MUST_USE hl_status hl_writer_load_schema(hl_writer *writer, hl_error *err);

/* Sets `files` up, if there are both a table and a schema. */
HL_MUST_USE hl_status hl_writer_bind_files(hl_writer *writer, hl_error *err);

/* Brings `files` up to date with the timeline. */
void hl_writer_refresh_files(hl_writer *writer);

#endif
