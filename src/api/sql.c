#include "hoodlet/sql.h"

#include "hoodlet/unstable/text.h"
#include "sql/execute.h"
#include "sql/lexer.h"

hl_status hl_sql_open(const hl_options *options, hl_sql **out, hl_error *err)
{
    return hl_session_open(options, out, err);
}

hl_status hl_sql_attach(hl_sql *sql, const char *name, const char *location, hl_error *err)
{
    return hl_session_attach(sql, name, location, err);
}

hl_status hl_sql_execute(hl_sql *sql, const char *statement, struct ArrowArrayStream *out, hl_error *err)
{
    return hl_session_execute(sql, statement, out, err);
}

void hl_sql_cancel(hl_sql *sql)
{
    hl_engine_cancel(sql->engine);
}

void hl_sql_free(hl_sql *sql)
{
    if (sql)
        hl_session_free(sql);
}

const char *hl_sql_find_statement(const char *script, const char **end)
{
    return hl_statement_find(script, end);
}
