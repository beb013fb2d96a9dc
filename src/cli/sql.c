#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hoodlet/unstable/text.h"
#include "nudge.h"
#include "sql_script.h"

static hl_sql *_Atomic running; /* For the signal handler. */

static void cancel(int number)
{
    cli_script_signal = number;
    cli_start_nudging();
    hl_sql *sql = atomic_load(&running);
    if (sql)
        hl_sql_cancel(sql); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only sets flags. */
}

/* The run must end in good order to remove what it spilled. Outside the shell, a second Ctrl-C ends it at once. */
static void cancel_on_signals(bool is_shell)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler == SIG_IGN) /* As under nohup. */
            continue;
        action = (struct sigaction){.sa_handler = cancel};
        action.sa_flags = numbers[i] == SIGINT && !is_shell ? SA_RESETHAND : 0;
        sigaction(numbers[i], &action, NULL);
    }
}

/* An equals sign after a slash belongs to a path, such as data/day=1. */
static hl_status attach(hl_sql *sql, const char *binding, hl_error *err)
{
    size_t name_size = strcspn(binding, "=/");
    if (binding[name_size] != '=')
        return hl_sql_attach(sql, NULL, binding, err);
    if (!binding[name_size + 1])
        return cli_fail(err, HL_BAD_OPTION, "-t %s lacks a table after the equals sign", binding);
    char *name = strndup(binding, name_size);
    hl_status status = hl_sql_attach(sql, name, binding + name_size + 1, err);
    free(name);
    return status;
}

static hl_status run_input(cli_script *script, hl_error *err)
{
    char *line = NULL;
    size_t capacity = 0;
    hl_status status = HL_OK;
    for (ssize_t size; status == HL_OK && !script->has_quit && (size = getline(&line, &capacity, stdin)) >= 0;) {
        if (memchr(line, '\0', (size_t)size)) {
            script->pending_line = script->lines_read + 1;
            status = cli_fail(err, HL_BAD_INPUT, "it holds a zero byte; save the script as UTF-8, not UTF-16");
        } else {
            status = cli_script_feed(script, line, err);
        }
    }
    if (status == HL_OK && ferror(stdin))
        status = cli_fail(err, HL_IO, "cannot read it: %s", strerror(errno));
    free(line);
    if (status == HL_OK)
        status = cli_script_finish(script, err);
    if (status != HL_OK) {
        hl_error cause = *err;
        cli_error_set(err, status, "line %zu of the script: %s", script->pending_line, cause.message);
    }
    return status;
}

static hl_status run_argument(cli_script *script, const char *statements, hl_error *err)
{
    const char *end;
    if (!hl_sql_find_statement(statements, &end))
        return cli_fail(err, HL_BAD_OPTION, "the statement is empty; leave it out for a shell");
    hl_status status = cli_script_feed(script, statements, err);
    return status == HL_OK ? cli_script_finish(script, err) : status;
}

static hl_status run(const cli_call *call, hl_error *err)
{
    bool is_shell = !call->operands.count && isatty(STDIN_FILENO);
    cli_script script = {.options = call->options};
    cancel_on_signals(is_shell);
    hl_status status = hl_sql_open(call->options, &script.sql, err);
    atomic_store(&running, script.sql);
    for (size_t i = 0; status == HL_OK && !cli_script_signal && i < call->tables.count; i++)
        status = attach(script.sql, call->tables.items[i], err);

    if (status == HL_OK && !cli_script_signal) {
        if (is_shell)
            cli_script_run_shell(&script);
        else
            status =
                call->operands.count ? run_argument(&script, call->operands.items[0], err) : run_input(&script, err);
    }
    atomic_store(&running, NULL);
    cli_script_drop_pending(&script);
    hl_sql_free(script.sql);
    if (cli_script_signal) {
        signal(cli_script_signal, SIG_DFL);
        raise(cli_script_signal);
    }
    return status;
}

const cli_command cli_sql_command = {
    .name = "sql",
    .operands = "['STATEMENT']",
    .max_operands = 1,
    .flags = "-t query timezone output drop-metadata-indexes",
    .summary = "Query and change tables in SQL",
    .details = "The dialect is DuckDB's. Each -t names a Hudi table, or a local CSV, JSON or Parquet file; without "
               "NAME= it is named after its folder or file. DELETE, UPDATE and INSERT each make one commit. With no "
               "statement this is a shell, or runs the script on standard input and stops at its first error.",
    .examples = "hoodlet sql -t trips 'select city, count(*), avg(fare) from trips group by city'\n"
                "hoodlet sql -t t=data/trips -t cities.csv 'select * from t join cities using (city)'\n"
                "hoodlet sql -t trips --as-of 2026-01-31 'select count(*) from trips'\n"
                "hoodlet sql -t trips \"delete from trips where rider = 'rider-213'\"\n"
                "hoodlet sql -t trips",
    .run = run,
};
