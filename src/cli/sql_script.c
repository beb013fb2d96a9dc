#include "sql_script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hoodlet/output.h"
#include "hoodlet/unstable/text.h"

#define BLANKS " \t\r\n"

volatile sig_atomic_t cli_script_signal;

static const char help[] = "Statements are in DuckDB's dialect of SQL, and end with a semicolon.\n"
                           "  .tables         list the tables\n"
                           "  .schema [NAME]  list the columns of one table, or of all\n"
                           "  .help           show this\n"
                           "  .quit           leave; so does Ctrl-D\n"
                           "Ctrl-C cancels a query, or drops the statement being typed.\n";

static void *need(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static hl_status run_statement(cli_script *script, const char *statement, hl_error *err)
{
    if (cli_script_signal)
        return cli_fail(err, HL_CANCELLED, "the statement was cancelled");
    struct ArrowArrayStream rows;
    hl_status status = hl_sql_execute(script->sql, statement, &rows, err);
    if (status != HL_OK || !rows.release)
        return status;
    const char *format = hl_options_get(script->options, "output");
    if (script->has_printed && format && (strcmp(format, "parquet") == 0 || strcmp(format, "arrow") == 0)) {
        rows.release(&rows);
        return cli_fail(err, HL_BAD_OPTION, "--output %s holds one result, so the run stops after this second one",
                        format);
    }
    script->has_printed = true;
    return hl_rows_print(&rows, script->options, STDOUT_FILENO, err);
}

static void put_quoted(const char *text, size_t size, char mark, FILE *out)
{
    fputc(mark, out);
    for (size_t i = 0; i < size; i++) {
        if (text[i] == mark)
            fputc(mark, out);
        fputc(text[i], out);
    }
    fputc(mark, out);
}

/* DESCRIBE looks at the table anew, whereas DuckDB's catalog keeps the columns that it last saw. */
static void put_description(const char *table, size_t size, FILE *query)
{
    fputs(ftell(query) ? " UNION ALL SELECT " : "SELECT ", query);
    put_quoted(table, size, '\'', query);
    fputs(" AS \"table\", column_name AS \"column\", column_type AS type FROM (DESCRIBE FROM ", query);
    put_quoted(table, size, '"', query);
    fputs(")", query);
}

static hl_status put_all_descriptions(const cli_script *script, FILE *query, hl_error *err)
{
    struct ArrowArrayStream tables;
    hl_status status = hl_sql_execute(script->sql, "SHOW TABLES", &tables, err);
    if (status != HL_OK)
        return status;
    struct ArrowArray batch;
    int code;
    while ((code = tables.get_next(&tables, &batch)) == 0 && batch.release) {
        const int32_t *offsets = batch.children[0]->buffers[1];
        const char *names = batch.children[0]->buffers[2];
        for (int64_t i = 0; i < batch.length; i++)
            put_description(names + offsets[i], (size_t)(offsets[i + 1] - offsets[i]), query);
        batch.release(&batch);
    }
    if (code != 0)
        status = cli_fail(err, HL_IO, "%s", tables.get_last_error(&tables));
    tables.release(&tables);
    return status;
}

static hl_status show_schema(cli_script *script, const char *name, size_t name_size, hl_error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *query = need(open_memstream(&text, &size));
    hl_status status = HL_OK;
    size_t quotes = name_size > 2 && strchr("\"`", name[0]) && name[name_size - 1] == name[0];
    if (name_size)
        put_description(name + quotes, name_size - 2 * quotes, query);
    else
        status = put_all_descriptions(script, query, err);
    fclose(query);
    if (status == HL_OK && size)
        status = run_statement(script, text, err);
    free(text);
    return status;
}

static bool is_command(const char *line, const char *name)
{
    return strcspn(line, BLANKS ";") == strlen(name) && strncmp(line, name, strlen(name)) == 0;
}

static hl_status run_dot_command(cli_script *script, const char *line, hl_error *err)
{
    size_t name_size = strcspn(line, BLANKS ";");
    const char *argument = line + name_size + strspn(line + name_size, BLANKS);
    size_t argument_size = strlen(argument);
    while (argument_size && strchr(BLANKS ";", argument[argument_size - 1]))
        argument_size--;

    if (is_command(line, ".tables"))
        return run_statement(script, "SHOW TABLES", err);
    if (is_command(line, ".schema"))
        return show_schema(script, argument, argument_size, err);
    if (is_command(line, ".quit") || is_command(line, ".exit")) {
        script->has_quit = true;
    } else if (is_command(line, ".help")) {
        fputs(help, stdout);
        fflush(stdout);
    } else {
        return cli_fail(err, HL_BAD_INPUT, "unknown command %.*s; see .help", (int)name_size, line);
    }
    return HL_OK;
}

void cli_script_drop_pending(cli_script *script)
{
    free(script->pending);
    script->pending = NULL;
    script->pending_size = 0;
}

static void skip_lines(cli_script *script, const char *from, const char *to)
{
    for (; from < to; from++)
        script->pending_line += *from == '\n';
}

/* With `is_last`, the end of the text ends a statement too. */
static hl_status run_pending(cli_script *script, bool is_last, hl_error *err)
{
    hl_status status = HL_OK;
    const char *text_end = script->pending + script->pending_size;
    const char *rest = script->pending;
    const char *start;
    const char *end;
    while (status == HL_OK && (start = hl_sql_find_statement(rest, &end)) != NULL) {
        skip_lines(script, rest, start);
        if (!end && !is_last) {
            script->pending_size = (size_t)(text_end - start);
            memmove(script->pending, start, script->pending_size + 1);
            return HL_OK;
        }
        rest = end ? end : text_end;
        char *statement = need(strndup(start, (size_t)(rest - start)));
        status = run_statement(script, statement, err);
        free(statement);
        if (status == HL_OK)
            skip_lines(script, start, rest);
    }
    cli_script_drop_pending(script);
    return status;
}

hl_status cli_script_feed(cli_script *script, const char *line, hl_error *err)
{
    script->lines_read++;
    bool is_first = !script->pending;
    if (is_first)
        script->pending_line = script->lines_read;
    if (is_first && line[strspn(line, BLANKS)] == '.')
        return run_dot_command(script, line + strspn(line, BLANKS), err);

    size_t size = strlen(line);
    script->pending = need(realloc(script->pending, script->pending_size + size + 1));
    memcpy(script->pending + script->pending_size, line, size + 1);
    script->pending_size += size;
    /* A long statement is not searched again for every line; the end of a comment may leave nothing pending. */
    return is_first || strchr(line, ';') || strstr(line, "*/") ? run_pending(script, false, err) : HL_OK;
}

hl_status cli_script_finish(cli_script *script, hl_error *err)
{
    return script->pending ? run_pending(script, true, err) : HL_OK;
}
