#ifndef HL_SERVICES_COMPACTION_H
#define HL_SERVICES_COMPACTION_H

/* A job of hl_compaction_service that other processes run. */

#include "services/service.h"
#include "write/staged.h"

/* In a writer of HL_WRITER_PART: writes the base files of the stage's share of the plan. */
HL_MUST_USE hl_status hl_compaction_stage(hl_writer *writer, const hl_stage *stage, hl_error *err);

/* In place of the job's `run`. HL_BAD_INPUT unless the files are those of the whole plan. */
HL_MUST_USE hl_status hl_compaction_place(hl_job *job, const hl_staged_files *files, hl_error *err);

#endif
