#ifndef HL_SQL_CHANGE_COMMIT_H
#define HL_SQL_CHANGE_COMMIT_H

#include "sql/change.h"
#include "sql/session.h"

/* Makes a parsed change to the table behind `view` as one commit, or as none if it has no rows. */
HL_MUST_USE hl_status hl_change_commit(hl_sql *session, hl_table_view *view, const hl_change *change, size_t *row_count,
                                       hl_error *err);

#endif
