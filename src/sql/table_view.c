#include "sql/table_view.h"

#include "base/text.h"
#include "sql/to_vector.h"

/* For count(*), DuckDB reads a function's first column. This one, which the view hides, costs nothing to read. */
#define EMPTY_COLUMN "_hoodlet_row"

/* DuckDB takes a function of unknown size for one row, and would build a join's hash table from it. */
#define ASSUMED_ROWS 10000000

/* One run of the function, which its threads share. DuckDB does not promise to drop their readers first. */
typedef struct shared_scan {
    atomic_size_t owners;
    hl_table_view *view;
    hl_field wanted;
    HL_VEC(size_t) targets; /* For each wanted column, its place in DuckDB's chunk. */
    hl_scan *scan;
} shared_scan;

typedef struct thread_reader {
    shared_scan *shared;
    hl_scan_cursor *cursor;
    hl_batch batch;
    size_t position;
} thread_reader;

hl_status hl_table_view_snapshot(hl_table_view *view, const hl_snapshot **out, hl_error *err)
{
    hl_status status = HL_OK;
    pthread_mutex_lock(&view->mutex);
    if (!view->snapshot)
        status = hl_snapshot_open(view->storage, view->options, view->runtime, &view->snapshot, err);
    *out = view->snapshot;
    pthread_mutex_unlock(&view->mutex);
    return status;
}

static void free_bound_schema(void *schema)
{
    hl_field_free(schema);
    free(schema);
}

static void add_column(duck_bind_info *info, const char *name, duck_type *type)
{
    hl_duck.bind_add_result_column(info, name, type);
    hl_duck.destroy_logical_type(&type);
}

static void bind_columns(duck_bind_info *info)
{
    hl_table_view *view = hl_duck.bind_get_extra_info(info);
    const hl_snapshot *snapshot = NULL;
    hl_error err;
    if (hl_table_view_snapshot(view, &snapshot, &err) != HL_OK) {
        hl_engine_set_cause(view->engine, &err);
        hl_duck.bind_set_error(info, "the table cannot be read");
        return;
    }
    hl_field *schema = hl_new(hl_field);
    *schema = hl_field_copy(hl_snapshot_schema(snapshot));
    hl_duck.bind_set_bind_data(info, schema, free_bound_schema);
    hl_duck.bind_set_cardinality(info, ASSUMED_ROWS, false);
    add_column(info, EMPTY_COLUMN, hl_duck.create_logical_type(DUCK_BOOLEAN));
    for (size_t i = 0; i < schema->child_count; i++)
        add_column(info, schema->children[i].name, hl_duck_type_of(&schema->children[i]));
}

static void release_scan(void *data)
{
    shared_scan *shared = data;
    if (atomic_fetch_sub(&shared->owners, 1) > 1)
        return;
    hl_scan_free(shared->scan);
    hl_vec_free(&shared->targets);
    hl_field_free(&shared->wanted);
    free(shared);
}

static hl_status open_scan(duck_init_info *info, shared_scan *shared, hl_error *err)
{
    hl_table_view *view = shared->view;
    const hl_field *schema = hl_duck.init_get_bind_data(info);
    const hl_snapshot *snapshot = NULL;
    hl_status status = hl_table_view_snapshot(view, &snapshot, err);
    if (status != HL_OK)
        return status;
    if (!hl_field_same_type(schema, hl_snapshot_schema(snapshot)))
        return hl_fail(err, HL_CONFLICT, "the columns of %s have changed since the statement was prepared", view->name);

    for (size_t i = 0, count = hl_duck.init_get_column_count(info); i < count; i++) {
        uint64_t column = hl_duck.init_get_column_index(info, i);
        if (column == 0 || column > schema->child_count)
            continue;
        hl_field_add(&shared->wanted, hl_field_copy(&schema->children[column - 1]));
        hl_vec_push(&shared->targets, i);
    }
    return hl_scan_open(snapshot, &shared->wanted, view->hints.items, view->hints.count, &shared->scan, err);
}

static void start_scan(duck_init_info *info)
{
    shared_scan *shared = hl_new(shared_scan);
    atomic_init(&shared->owners, 1);
    shared->view = hl_duck.init_get_extra_info(info);
    shared->wanted = hl_schema_make();
    hl_duck.init_set_init_data(info, shared, release_scan);

    hl_error err;
    if (open_scan(info, shared, &err) == HL_OK) {
        hl_duck.init_set_max_threads(info, HL_MAX(hl_scan_parts(shared->scan), 1));
    } else {
        hl_engine_set_cause(shared->view->engine, &err);
        hl_duck.init_set_error(info, "the table cannot be read");
    }
}

static void free_reader(void *data)
{
    thread_reader *reader = data;
    hl_column_free(&reader->batch);
    hl_scan_cursor_free(reader->cursor);
    if (reader->shared)
        release_scan(reader->shared);
    free(reader);
}

static void start_thread(duck_init_info *info)
{
    hl_duck.init_set_init_data(info, hl_new(thread_reader), free_reader);
}

static hl_status fill_chunk(thread_reader *reader, duck_chunk *chunk, hl_error *err)
{
    const shared_scan *shared = reader->shared;
    hl_status status = HL_OK;
    if (reader->position == reader->batch.length) {
        reader->position = 0;
        status = hl_scan_cursor_next(reader->cursor, &reader->batch, err);
        if (status != HL_OK)
            return status;
    }
    size_t count = HL_MIN(reader->batch.length - reader->position, (size_t)DUCK_CHUNK_ROWS);
    for (size_t i = 0; status == HL_OK && count && i < shared->targets.count; i++)
        status = hl_vector_fill(hl_duck.data_chunk_get_vector(chunk, shared->targets.items[i]),
                                &reader->batch.children[i], &shared->wanted.children[i], reader->position, count, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "reading %s", shared->view->storage->location);
        return status;
    }
    reader->position += count;
    hl_duck.data_chunk_set_size(chunk, count);
    return HL_OK;
}

static void read_chunk(duck_call_info *info, duck_chunk *chunk)
{
    thread_reader *reader = hl_duck.function_get_local_init_data(info);
    if (!reader->shared) {
        reader->shared = hl_duck.function_get_init_data(info);
        atomic_fetch_add(&reader->shared->owners, 1);
        reader->cursor = hl_scan_cursor_new(reader->shared->scan);
    }
    hl_error err;
    if (fill_chunk(reader, chunk, &err) != HL_OK) {
        hl_engine_set_cause(reader->shared->view->engine, &err);
        hl_duck.function_set_error(info, "the table cannot be read");
    }
}

hl_table_view *hl_table_view_new(hl_engine *engine, const char *name, hl_storage *storage, const hl_options *options,
                                 const hl_runtime *runtime)
{
    hl_table_view *view = hl_new(hl_table_view);
    *view = (hl_table_view){hl_text_copy(name), storage, engine, options, runtime};
    pthread_mutex_init(&view->mutex, NULL);
    return view;
}

hl_status hl_table_view_register(hl_table_view *view, size_t serial, hl_error *err)
{
    char *function_name = hl_format("hudi_scan_%zu", serial);
    duck_table_function *function = hl_duck.create_table_function();
    hl_duck.table_function_set_name(function, function_name);
    hl_duck.table_function_set_extra_info(function, view, NULL);
    hl_duck.table_function_set_bind(function, bind_columns);
    hl_duck.table_function_set_init(function, start_scan);
    hl_duck.table_function_set_local_init(function, start_thread);
    hl_duck.table_function_set_function(function, read_chunk);
    hl_duck.table_function_supports_projection_pushdown(function, true);
    duck_state state = hl_duck.register_table_function(view->engine->connection, function);
    hl_duck.destroy_table_function(&function);

    hl_buf statement = {0};
    hl_buf_append_text(&statement, "CREATE VIEW ");
    hl_sql_quote_name(view->name, &statement);
    hl_buf_printf(&statement, " AS SELECT * EXCLUDE (" EMPTY_COLUMN ") FROM %s()", function_name);
    hl_status status = state == DUCK_SUCCESS ? hl_engine_run(view->engine, hl_buf_text(&statement), err)
                                             : hl_fail(err, HL_EXISTS, "the name %s is in use", function_name);
    hl_table_view_end_statement(view);
    hl_buf_free(&statement);
    free(function_name);
    return status;
}

void hl_table_view_end_statement(hl_table_view *view)
{
    hl_snapshot_free(view->snapshot);
    view->snapshot = NULL;
    hl_hints_free(&view->hints);
}

void hl_table_view_free(hl_table_view *view)
{
    hl_table_view_end_statement(view);
    pthread_mutex_destroy(&view->mutex);
    hl_storage_free(view->storage);
    free(view->name);
    free(view);
}
