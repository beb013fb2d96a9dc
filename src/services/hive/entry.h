#ifndef HL_SERVICES_HIVE_ENTRY_H
#define HL_SERVICES_HIVE_ENTRY_H

/* A Table that the metastore has, beside the one that it should have. Changes keep all that others have put in it. */

#include "services/hive/definition.h"
#include "services/hive/folders.h"

/* HL_CONFLICT, saying how they differ, unless `stored` is a Hudi table in the same place with the same partition keys.
 */
HL_MUST_USE hl_status hl_hive_entry_check(const hl_thrift *stored, const hl_thrift *wanted, hl_error *err);

/* Zeroed if no sync has left one. */
hl_hive_mark hl_hive_entry_mark(const hl_thrift *stored);

/* These two tell whether they changed anything. */
bool hl_hive_entry_update_columns(hl_thrift *stored, const hl_thrift *wanted);
bool hl_hive_entry_update_parameters(hl_thrift *stored, const hl_thrift *wanted, const hl_hive_mark *mark);

#endif
