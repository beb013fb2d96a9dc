#include "stream/load/pass.h"

#include <inttypes.h>

/* What a lane takes: a chunk being read, one in work, its columns and its keys. */
#define LANE_BYTES (4 * HL_MIB)

typedef struct chunk_round {
    hl_file_chunk *chunks;
    size_t count;
    double fraction_done;
} chunk_round;

typedef struct pass_state {
    const hl_pass *pass;
    size_t lanes;
    size_t file_index;
    hl_file_source *source;
    chunk_round working;
    chunk_round reading;
    hl_error read_failure; /* Waits until the records before it have had their say. */
} pass_state;

size_t hl_pass_lanes(const hl_runtime *runtime)
{
    return HL_MIN(4 * runtime->threads, hl_runtime_share(runtime, HL_SHARE_SOURCE) / LANE_BYTES);
}

hl_status hl_file_chunk_blame(const hl_file_chunk *chunk, size_t record, const char *reason, hl_error *err)
{
    const hl_load_file *file = chunk->file;
    uint64_t place = chunk->places.items[record];
    bool is_encoding = (file->format == HL_FILE_JSON || hl_load_file_has_lines(file)) && !chunk->origins.count &&
                       hl_text_ends_with(reason, "not valid UTF-8");
    return hl_fail(err, HL_BAD_INPUT, "%s: %s %" PRIu64 ": %s%s", file->name,
                   hl_load_file_is_typed(file) ? "row" : "line",
                   chunk->records.are_cells ? hl_csv_line_of(file, place) : place, reason,
                   is_encoding ? "; name the character set with --encoding" : "");
}

void hl_load_file_blame(const hl_load_file *file, hl_error *err)
{
    if (file->format != HL_FILE_PARQUET || !strstr(err->message, file->name))
        hl_error_add_context(err, "%s", file->name);
}

static hl_status open_source(hl_load_file *file, hl_source_settings *settings, hl_file_source **out, hl_error *err)
{
    if (hl_load_file_is_typed(file))
        return hl_typed_source_open(file, out, err);
    if (hl_load_file_has_lines(file))
        return hl_line_source_open(file, settings, out, err);
    return file->format == HL_FILE_JSON ? hl_json_source_open(file, settings, out, err)
                                        : hl_csv_source_open(file, settings, out, err);
}

void hl_file_chunk_free(hl_file_chunk *chunk)
{
    hl_vec_free(&chunk->places);
    hl_vec_free(&chunk->messages);
    hl_vec_free(&chunk->origins);
    hl_buf_free(&chunk->text);
    hl_column_free(&chunk->rows);
}

/* Leaves the chunk empty only after the last file, or on failure. */
static hl_status read_chunk(pass_state *state, hl_file_chunk *chunk, hl_error *err)
{
    const hl_pass *pass = state->pass;
    if (chunk->text.capacity > LANE_BYTES)
        hl_file_chunk_free(chunk);
    chunk->records.count = chunk->places.count = chunk->messages.count = chunk->origins.count = chunk->text.size = 0;
    for (; state->file_index < pass->file_count; state->file_index++) {
        hl_load_file *file = &pass->files[state->file_index];
        if (pass->skips_typed_files && hl_load_file_is_typed(file))
            continue;
        chunk->file = file;
        hl_status status = state->source ? HL_OK : open_source(file, pass->settings, &state->source, err);
        if (status == HL_OK)
            status = state->source->next(state->source, chunk, err);
        if (status != HL_OK)
            hl_load_file_blame(file, err);
        if (status != HL_OK || chunk->records.count)
            return status;
        state->source->free(state->source);
        state->source = NULL;
    }
    return HL_OK;
}

static double fraction_done(const pass_state *state)
{
    double done = 0;
    double total = 0;
    for (size_t i = 0; i < state->pass->file_count; i++) {
        const hl_load_file *file = &state->pass->files[i];
        if (file->is_pipe)
            return -1;
        total += (double)file->size;
        if (i < state->file_index)
            done += (double)file->size;
        else if (i == state->file_index && state->source)
            done += (double)file->size * HL_MIN(state->source->fraction_read, 1);
    }
    return total > 0 ? done / total : 1;
}

static void read_round(pass_state *state)
{
    chunk_round *round = &state->reading;
    hl_error *failure = &state->read_failure;
    size_t bytes = 0;
    round->count = 0;
    while (failure->status == HL_OK && round->count < state->lanes && bytes < state->lanes * LANE_BYTES / 4) {
        hl_file_chunk *chunk = &round->chunks[round->count];
        failure->status = read_chunk(state, chunk, failure);
        if (!chunk->records.count)
            break;
        bytes += chunk->records.rows ? hl_column_bytes(chunk->records.rows) : chunk->text.size;
        round->count++;
    }
    round->fraction_done = fraction_done(state);
}

static hl_status read_or_work(void *context, size_t index, hl_error *err)
{
    pass_state *state = context;
    if (index)
        return state->pass->work(state->pass->context, index - 1, &state->working.chunks[index - 1], err);
    read_round(state);
    return HL_OK;
}

hl_status hl_pass_run(const hl_pass *pass, hl_error *err)
{
    const hl_runtime *runtime = pass->settings->runtime;
    pass_state state = {.pass = pass, .lanes = hl_pass_lanes(runtime)};
    state.working.chunks = hl_alloc(state.lanes, sizeof(hl_file_chunk));
    state.reading.chunks = hl_alloc(state.lanes, sizeof(hl_file_chunk));
    hl_status status;
    do {
        chunk_round done = state.working;
        state.working = state.reading;
        state.reading = done;
        status = hl_pool_run(runtime->pool, 1 + state.working.count, read_or_work, &state, err);
        for (size_t i = 0; status == HL_OK && i < state.working.count; i++)
            status = pass->finish(pass->context, i, &state.working.chunks[i], state.working.fraction_done, err);
    } while (status == HL_OK && state.reading.count);

    if (status == HL_OK && state.read_failure.status != HL_OK)
        status = (*err = state.read_failure).status;
    for (size_t i = 0; i < state.lanes; i++) {
        hl_file_chunk_free(&state.working.chunks[i]);
        hl_file_chunk_free(&state.reading.chunks[i]);
    }
    if (state.source)
        state.source->free(state.source);
    free(state.working.chunks);
    free(state.reading.chunks);
    return status;
}
