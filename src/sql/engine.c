#include <ftw.h>
#include <stdio.h>

#include "base/local_file.h"
#include "base/text.h"
#include "base/zone.h"
#include "sql/engine_internal.h"

static void quote(const char *text, char mark, hl_buf *out)
{
    hl_buf_append_byte(out, mark);
    for (; *text; text++) {
        if (*text == mark)
            hl_buf_append_byte(out, mark);
        hl_buf_append_byte(out, *text);
    }
    hl_buf_append_byte(out, mark);
}

void hl_sql_quote_text(const char *text, hl_buf *out)
{
    quote(text, '\'', out);
}

void hl_sql_quote_name(const char *name, hl_buf *out)
{
    quote(name, '"', out);
}

static hl_status open_database(hl_engine *engine, size_t memory_bytes, size_t threads, hl_error *err)
{
    char *memory_text = hl_format("%zuB", memory_bytes);
    char *threads_text = hl_format("%zu", threads);
    const char *const settings[][2] = {
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"memory_limit", memory_text},
        {"threads", threads_text},
        {"temp_directory", engine->spill_dir},
    };
    duck_config *config = NULL;
    char *reason = NULL;
    duck_state state = hl_duck.create_config(&config);
    for (size_t i = 0; state == DUCK_SUCCESS && i < HL_COUNT(settings); i++)
        state = hl_duck.set_config(config, settings[i][0], settings[i][1]);
    if (state == DUCK_SUCCESS)
        state = hl_duck.open_ext(NULL, &engine->database, config, &reason);
    if (state == DUCK_SUCCESS)
        state = hl_duck.connect(engine->database, &engine->connection);

    hl_status status = HL_OK;
    if (state != DUCK_SUCCESS)
        status = hl_fail(err, HL_IO, "cannot start DuckDB: %s", reason ? reason : "it refuses our settings");
    hl_duck.free(reason);
    hl_duck.destroy_config(&config);
    free(threads_text);
    free(memory_text);
    return status;
}

hl_status hl_engine_open(size_t memory_bytes, size_t threads, hl_engine **out, hl_error *err)
{
    *out = NULL;
    hl_status status = hl_duck_load(err);
    if (status != HL_OK)
        return status;

    char *spill_dir = hl_path_join(hl_spill_dir(), "hoodlet-sql-XXXXXX");
    if (!mkdtemp(spill_dir)) {
        status = hl_fail_errno(err, "cannot make a folder in %s for SQL to spill to (set TMPDIR)", hl_spill_dir());
        free(spill_dir);
        return status;
    }
    hl_engine *engine = hl_new(hl_engine);
    engine->spill_dir = spill_dir;
    pthread_mutex_init(&engine->mutex, NULL);

    status = open_database(engine, memory_bytes, threads, err);
    if (status == HL_OK)
        status = hl_engine_run(engine, "SET GLOBAL TimeZone = 'UTC'", err);
    if (status == HL_OK)
        *out = engine;
    else
        hl_engine_free(engine);
    return status;
}

hl_status hl_engine_set_timezone(hl_engine *engine, const char *name, hl_error *err)
{
    hl_buf statement = {0};
    hl_buf_append_text(&statement, "SET GLOBAL TimeZone = ");
    hl_view rest = hl_view_trim(hl_view_of(name));
    int32_t seconds;
    if (!hl_zone_take_offset(&rest, &seconds) || rest.size)
        hl_sql_quote_text(name, &statement);
    else if (seconds) /* The one spelling of an offset that DuckDB takes. */
        hl_buf_printf(&statement, "'GMT%c%02d:%02d'", seconds < 0 ? '-' : '+', abs(seconds) / 3600,
                      abs(seconds) / 60 % 60);
    else
        hl_buf_append_text(&statement, "'UTC'");
    hl_zone *zone = NULL;
    hl_status status = hl_zone_open(name, &zone, err);
    if (status == HL_OK)
        status = hl_engine_run(engine, hl_buf_text(&statement), err);
    hl_zone_free(zone);
    hl_buf_free(&statement);
    return status;
}

void hl_engine_add_function(hl_engine *engine, const hl_scalar_function *function, void *context)
{
    duck_scalar_function *made = hl_duck.create_scalar_function();
    duck_type *type = hl_duck.create_logical_type(function->result);
    hl_duck.scalar_function_set_return_type(made, type);
    hl_duck.destroy_logical_type(&type);
    for (const duck_type_id *parameter = function->parameters; *parameter; parameter++) {
        type = hl_duck.create_logical_type(*parameter);
        hl_duck.scalar_function_add_parameter(made, type);
        hl_duck.destroy_logical_type(&type);
    }
    hl_duck.scalar_function_set_name(made, function->name);
    hl_duck.scalar_function_set_extra_info(made, context, NULL);
    hl_duck.scalar_function_set_bind(made, function->bind);
    hl_duck.scalar_function_set_function(made, function->body);
    duck_state state = hl_duck.register_scalar_function(engine->connection, made);
    HL_ASSERT(state == DUCK_SUCCESS || atomic_load(&engine->is_cancelled));
    hl_duck.destroy_scalar_function(&made);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

void hl_engine_free(hl_engine *engine)
{
    if (!engine)
        return;
    hl_duck.disconnect(&engine->connection);
    hl_duck.close(&engine->database);
    (void)nftw(engine->spill_dir, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(engine->spill_dir);
    pthread_mutex_destroy(&engine->mutex);
    free(engine);
}

void hl_engine_cancel(hl_engine *engine)
{
    atomic_store(&engine->is_cancelled, true);
    hl_duck.interrupt(engine->connection);
}

void hl_engine_set_cause(hl_engine *engine, const hl_error *cause)
{
    pthread_mutex_lock(&engine->mutex);
    if (engine->cause.status == HL_OK)
        engine->cause = *cause;
    pthread_mutex_unlock(&engine->mutex);
}

/* DuckDB adds lines of hints, the statement's line, and a caret under it, which means nothing once they are joined. */
static char *as_one_line(const char *message)
{
    hl_names lines = {0};
    hl_names_split(message, '\n', &lines);
    hl_buf joined = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (hl_text_starts_with(lines.items[i], "LINE "))
            hl_buf_printf(&joined, " (line %s)", lines.items[i] + strlen("LINE "));
        else if (strcmp(lines.items[i], "^") != 0)
            hl_buf_printf(&joined, "%s%s", i ? " " : "", lines.items[i]);
    }
    hl_names_free(&lines);
    return hl_buf_take_text(&joined);
}

hl_status hl_engine_fail(hl_engine *engine, const char *message, hl_error *err)
{
    if (atomic_load(&engine->is_cancelled))
        return hl_fail(err, HL_CANCELLED, "the statement was cancelled");

    pthread_mutex_lock(&engine->mutex);
    *err = engine->cause;
    pthread_mutex_unlock(&engine->mutex);
    if (err->status != HL_OK)
        return err->status;

    if (!message)
        message = "DuckDB failed without giving a reason";
    /* The rest of such a message is advice on settings of DuckDB's that ours override. */
    if (hl_text_starts_with(message, "Out of Memory"))
        return hl_fail(err, HL_IO, "%.*s; raise --memory or lower --threads", (int)strcspn(message, "\n"), message);
    hl_status status = hl_text_starts_with(message, "IO Error") ? HL_IO : HL_BAD_INPUT;
    char *line = as_one_line(message);
    hl_error_set(err, status, "%s", line);
    free(line);
    return status;
}

hl_status hl_engine_run(hl_engine *engine, const char *statement, hl_error *err)
{
    duck_result result = {0};
    hl_status status = HL_OK;
    engine->cause.status = HL_OK;
    if (hl_duck.query(engine->connection, statement, &result) != DUCK_SUCCESS)
        status = hl_engine_fail(engine, hl_duck.result_error(&result), err);
    hl_duck.destroy_result(&result);
    return status;
}
