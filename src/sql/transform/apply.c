/* Runs the planned query on a batch. DuckDB does not say on which row a statement failed, so a range that fails is
 * halved until one row is left. */

#include "sql/transform/source.h"
#include "sql/transform/state.h"

typedef struct application {
    hl_transform *transform;
    hl_transform_lane lane;
    const hl_transform_input *input;
    hl_transformed *out;
    size_t copied_row_bytes; /* What the copied columns will take for one row, on average. */
} application;

static hl_transform_lane take_lane(hl_transform *transform)
{
    pthread_mutex_lock(&transform->mutex);
    while (!transform->free_lanes.count)
        pthread_cond_wait(&transform->lane_is_free, &transform->mutex);
    hl_transform_lane lane = transform->free_lanes.items[--transform->free_lanes.count];
    pthread_mutex_unlock(&transform->mutex);
    return lane;
}

static void return_lane(hl_transform *transform, hl_transform_lane lane)
{
    pthread_mutex_lock(&transform->mutex);
    hl_vec_push(&transform->free_lanes, lane);
    pthread_cond_signal(&transform->lane_is_free);
    pthread_mutex_unlock(&transform->mutex);
}

static size_t output_bytes(const application *self)
{
    return hl_column_bytes(&self->out->rows) + self->out->origins.count * (self->copied_row_bytes + sizeof(uint32_t));
}

static hl_status read_chunk(const application *self, duck_chunk *chunk, hl_error *err)
{
    const hl_transform *transform = self->transform;
    hl_transformed *out = self->out;
    size_t count = hl_duck.data_chunk_get_size(chunk);
    size_t vector = 0;
    for (size_t i = 0; i < out->rows.child_count; i++) {
        if (transform->copied_from.items[i] >= 0)
            continue;
        if (hl_column_append_vector(&out->rows.children[i], &transform->layout.children[vector],
                                    hl_duck.data_chunk_get_vector(chunk, vector), 0, count, err) != HL_OK) {
            hl_error_add_context(err, "column %s", transform->output.children[i].name);
            return err->status = HL_BAD_INPUT;
        }
        vector++;
    }
    hl_vec_reserve(&out->origins, out->origins.count + count);
    memcpy(out->origins.items + out->origins.count,
           hl_duck.vector_get_data(hl_duck.data_chunk_get_vector(chunk, vector)), count * sizeof(uint32_t));
    out->origins.count += count;
    return HL_OK;
}

/* HL_BAD_INPUT only if the rows are to blame. */
static hl_status fail(const application *self, const char *message, hl_error *err)
{
    hl_status status = hl_engine_fail(self->transform->engine, message, err);
    if (hl_text_starts_with(err->message, "INTERNAL") || hl_text_starts_with(err->message, "FATAL"))
        status = err->status = HL_UNSUPPORTED;
    char *quotation = strstr(err->message, " (line ");
    if (quotation)
        *quotation = '\0';
    return status;
}

/* Appends the computed columns and the origins of a range of the input, or, on failure, nothing. */
static hl_status run_range(const application *self, size_t start, size_t end, size_t most_bytes, hl_error *err)
{
    hl_transformed *out = self->out;
    size_t rows_before = out->origins.count;
    size_t bytes_before = output_bytes(self);
    hl_source_lend(self->input, start, end);
    duck_result result = {0};
    bool is_running = hl_duck.execute_prepared_streaming(self->lane.prepared, &result) == DUCK_SUCCESS;
    hl_status status = HL_OK;
    while (status == HL_OK && is_running) {
        duck_chunk *chunk = hl_duck.fetch_chunk(result);
        if (!chunk)
            break;
        status = read_chunk(self, chunk, err);
        hl_duck.destroy_data_chunk(&chunk);
        if (status == HL_OK && output_bytes(self) - bytes_before > most_bytes)
            status = hl_fail(err, HL_BAD_INPUT, "it gives more than %zu MiB of rows; raise --memory if that is meant",
                             most_bytes / HL_MIB);
    }
    if (status == HL_OK && (!is_running || hl_duck.result_error(&result)))
        status = fail(self, hl_duck.result_error(&result), err);
    hl_duck.destroy_result(&result);
    if (status == HL_OK)
        return HL_OK;

    out->origins.count = rows_before;
    for (size_t i = 0; i < out->rows.child_count; i++)
        if (self->transform->copied_from.items[i] < 0)
            hl_column_truncate(&out->rows.children[i], rows_before);
    return status;
}

/* Adds the rows that it rejects to *rejected. */
static hl_status run_ranges(const application *self, size_t *rejected, hl_error *err)
{
    const hl_transform_input *input = self->input;
    hl_transformed *out = self->out;
    size_t share = HL_MIB + 2 * hl_column_bytes(input->rows);
    size_t step = input->rows->length;
    while (out->end < input->rows->length && (!out->origins.count || output_bytes(self) < share / 2)) {
        size_t count = HL_MIN(step, input->rows->length - out->end);
        hl_error why;
        hl_status status = run_range(self, out->end, out->end + count,
                                     count > 1 ? share : HL_MAX(share, self->transform->memory_bytes / 2), &why);
        if (status != HL_OK && count > 1) {
            step = count / 2;
            continue;
        }
        step = status == HL_OK ? 2 * count : 1;
        if (status != HL_OK) {
            hl_error_add_context(&why, "--sql");
            ++*rejected;
            status = status == HL_BAD_INPUT ? input->reject(input->context, out->end, why.message, err)
                                            : (*err = why).status;
        }
        if (status != HL_OK)
            return status;
        out->end += count;
    }
    return HL_OK;
}

/* Joins and unions give their rows in an order of their own. Those of one origin keep theirs. */
static void sort_by_origin(const application *self)
{
    hl_transformed *out = self->out;
    uint32_t *origins = out->origins.items;
    size_t count = out->origins.count;
    uint32_t *starts = hl_alloc(out->end + 1, sizeof *starts);
    uint32_t *order = hl_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        starts[origins[i] + 1]++;
    for (size_t origin = 1; origin < out->end; origin++)
        starts[origin] += starts[origin - 1];
    for (uint32_t i = 0; i < count; i++)
        order[starts[origins[i]]++] = i;
    for (uint32_t origin = 0, row = 0; row < count; origin++)
        while (row < starts[origin])
            origins[row++] = origin;
    for (size_t i = 0; i < out->rows.child_count; i++)
        if (self->transform->copied_from.items[i] < 0)
            hl_column_keep_rows(&out->rows.children[i], order, count);
    free(order);
    free(starts);
}

/* Returns how many of the input's rows gave any. */
static size_t finish_rows(const application *self)
{
    hl_transformed *out = self->out;
    const uint32_t *origins = out->origins.items;
    size_t count = out->rows.length = out->origins.count;
    if (!count)
        return 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++)
        is_sorted &= origins[i - 1] <= origins[i];
    if (!is_sorted)
        sort_by_origin(self);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += origins[i - 1] != origins[i];

    bool is_range = distinct == count && origins[count - 1] - origins[0] == count - 1;
    for (size_t i = 0; i < out->rows.child_count; i++) {
        ptrdiff_t from = self->transform->copied_from.items[i];
        if (from >= 0 && is_range)
            hl_column_append_range(&out->rows.children[i], &self->input->rows->children[from], origins[0], count);
        else if (from >= 0)
            hl_column_append_rows(&out->rows.children[i], &self->input->rows->children[from], origins, count);
    }
    return distinct;
}

hl_status hl_transform_apply(hl_transform *transform, const hl_transform_input *input, size_t start,
                             hl_transformed *out, hl_error *err)
{
    if (out->binding != transform->binding || hl_column_bytes(&out->rows) > HL_BATCH_BYTES) {
        hl_column_free(&out->rows);
        out->rows = hl_column_make(&transform->output);
        out->binding = transform->binding;
    }
    hl_column_truncate(&out->rows, 0);
    out->origins.count = out->filtered = 0;
    out->end = start;
    if (start == input->rows->length)
        return HL_OK;

    application self = {transform, take_lane(transform), input, out};
    for (size_t i = 0; i < transform->copied_from.count; i++)
        if (transform->copied_from.items[i] >= 0)
            self.copied_row_bytes +=
                hl_column_bytes(&input->rows->children[transform->copied_from.items[i]]) / input->rows->length;
    hl_status status = HL_OK;
    if (!self.lane.prepared &&
        hl_duck.prepare(self.lane.connection, transform->query.data, &self.lane.prepared) != DUCK_SUCCESS)
        status = fail(&self, hl_duck.prepare_error(self.lane.prepared), err);
    size_t rejected = 0;
    if (status == HL_OK)
        status = run_ranges(&self, &rejected, err);
    return_lane(transform, self.lane);
    if (status == HL_OK)
        out->filtered = out->end - start - rejected - finish_rows(&self);
    return status;
}

void hl_transformed_free(hl_transformed *transformed)
{
    hl_column_free(&transformed->rows);
    hl_vec_free(&transformed->origins);
    *transformed = (hl_transformed){0};
}
