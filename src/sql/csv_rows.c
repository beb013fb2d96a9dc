#include "sql/csv_rows.h"

/* DuckDB goes on to recommend settings of its own, which users cannot reach. */
static hl_status reword(hl_status status, hl_error *err)
{
    static const char *const causes[][2] = {
        {"Invalid unicode", "it is not valid UTF-8; name the character set with --encoding"},
        {"unterminated quote", "a quoted cell is not closed, or text follows its closing quote"},
        {"Expected Number of Columns", "it has more cells than the header"},
        {"Maximum line size", "it is longer than the limit of 2 MiB"},
        {"state machine reached an invalid state", "a quote or a carriage return is out of place"},
    };
    if (status == HL_IO && strstr(err->message, "Out of Memory"))
        return hl_fail(err, status,
                       "its rows are too long or have too many cells for this much memory; raise --memory");
    const char *line = status == HL_BAD_INPUT ? strstr(err->message, "Line: ") : NULL;
    for (size_t i = 0; status == HL_BAD_INPUT && i < HL_COUNT(causes); i++) {
        if (strstr(err->message, causes[i][0]))
            return line ? hl_fail(err, status, "line %lu: %s", strtoul(line + strlen("Line: "), NULL, 10), causes[i][1])
                        : hl_fail(err, status, "%s", causes[i][1]);
    }
    return status;
}

hl_status hl_csv_rows_open(hl_engine *engine, int fd, const char *delimiter, size_t width, size_t sample_size,
                           hl_answer **out, hl_error *err)
{
    hl_buf query = {0};
    /* By descriptor, so that a name is never taken for a pattern or a URL. No cell holds the null string. */
    hl_buf_printf(&query,
                  "SELECT * FROM read_csv('/proc/self/fd/%d', auto_detect = false, header = false, quote = '\"', "
                  "escape = '\"', compression = 'none', parallel = false, null_padding = true, nullstr = chr(10), "
                  "allow_quoted_nulls = false, max_line_size = 2097152, buffer_size = 4194304, ignore_errors = %s, "
                  "delim = ",
                  fd, sample_size ? "true" : "false");
    hl_sql_quote_text(delimiter, &query);
    for (size_t i = 0; i < width; i++)
        hl_buf_printf(&query, "%s'c%zu': 'VARCHAR'", i ? ", " : ", columns = {", i);
    hl_buf_append_text(&query, "})");
    if (sample_size)
        hl_buf_printf(&query, " LIMIT %zu", sample_size);
    hl_status status = hl_engine_query(engine, hl_buf_text(&query), out, err);
    hl_buf_free(&query);
    return reword(status, err);
}

hl_status hl_csv_rows_next(hl_answer *rows, hl_batch *out, hl_error *err)
{
    return reword(hl_answer_next(rows, out, err), err);
}
