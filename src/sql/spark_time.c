#include "sql/spark_time.h"

#include "base/calendar.h"
#include "base/text.h"
#include "base/time_pattern.h"
#include "sql/engine_internal.h"

/* Beyond this many days from 1970, as with `infinity`, microseconds would overflow. */
#define MOST_DAYS 100000000

typedef enum result_kind {
    INSTANT,
    SECONDS,
    DATE,
    TEXT,
    WALL_CLOCK,
} result_kind;

static const struct {
    const char *name;
    duck_type_id type;
} results[] = {
    [INSTANT] = {"_spark_instant", DUCK_TIMESTAMP_TZ},
    [SECONDS] = {"_spark_seconds", DUCK_BIGINT},
    [DATE] = {"_spark_date", DUCK_DATE},
    [TEXT] = {"_spark_text", DUCK_VARCHAR},
    [WALL_CLOCK] = {"_spark_wall_clock", DUCK_BIGINT},
};

static const duck_type_id value_types[] = {DUCK_VARCHAR, DUCK_DATE, DUCK_TIMESTAMP, DUCK_TIMESTAMP_TZ};

typedef struct overload {
    hl_spark_time *shared;
    result_kind result;
    duck_type_id value_type;
} overload;

typedef struct named_zone {
    char *name;
    hl_zone *zone;
} named_zone;

struct hl_spark_time {
    overload overloads[HL_COUNT(results)][HL_COUNT(value_types)];
    hl_time_pattern *cast_pattern;
    pthread_mutex_t mutex;
    HL_VEC(named_zone) zones; /* Under `mutex`. Opening one takes far longer than a batch does. */
};

/* One call on a chunk. The pattern and the zone are those of the last row, and nearly always of the next. */
typedef struct call {
    const overload *function;
    hl_view pattern_text;
    hl_time_pattern *pattern; /* NULL if the text is empty. */
    hl_view zone_name;
    const hl_zone *zone;
    hl_buf text;
} call;

static hl_status use_zone(call *self, hl_view name, hl_error *err)
{
    if (self->zone && hl_view_equal(name, self->zone_name))
        return HL_OK;
    hl_spark_time *shared = self->function->shared;
    pthread_mutex_lock(&shared->mutex);
    size_t i = 0;
    while (i < shared->zones.count && !hl_view_equal(hl_view_of(shared->zones.items[i].name), name))
        i++;
    hl_status status = HL_OK;
    if (i == shared->zones.count) {
        named_zone opened = {hl_text_of_view(name)};
        status = hl_zone_open(opened.name, &opened.zone, err);
        if (status == HL_OK)
            hl_vec_push(&shared->zones, opened);
        else
            free(opened.name);
    }
    self->zone = status == HL_OK ? shared->zones.items[i].zone : NULL;
    self->zone_name = name;
    pthread_mutex_unlock(&shared->mutex);
    return status;
}

static hl_status use_pattern(call *self, hl_view text, hl_error *err)
{
    if (hl_view_equal(text, self->pattern_text))
        return HL_OK;
    hl_time_pattern_free(self->pattern);
    self->pattern = NULL;
    self->pattern_text = text;
    char *terminated = hl_text_of_view(text);
    hl_status status = text.size ? hl_time_pattern_compile(terminated, &self->pattern, err) : HL_OK;
    free(terminated);
    return status;
}

static bool read_text(const call *self, hl_view text, int64_t *micros)
{
    result_kind result = self->function->result;
    const hl_time_pattern *pattern = self->pattern;
    if (!pattern || result == TEXT) {
        pattern = self->function->shared->cast_pattern;
        text = hl_view_trim(text);
        /* A cast to a date ignores whatever follows the day. */
        for (size_t i = 0; result == DATE && i < text.size; i++)
            if (text.data[i] == ' ' || text.data[i] == 'T')
                text.size = i;
    }
    hl_written_time written;
    if (!hl_time_pattern_parse(pattern, text, &written))
        return false;
    *micros = hl_written_time_to_utc(&written, self->zone);
    return true;
}

static bool read_value(const call *self, const void *values, size_t row, int64_t *micros)
{
    duck_type_id type = self->function->value_type;
    if (type == DUCK_VARCHAR)
        return read_text(self, hl_duck_string_view((const duck_string *)values + row), micros);
    int64_t days =
        type == DUCK_DATE ? ((const int32_t *)values)[row] : ((const int64_t *)values)[row] / HL_MICROS_PER_DAY;
    if (days < -MOST_DAYS || days > MOST_DAYS)
        return false;
    *micros = type == DUCK_DATE ? days * HL_MICROS_PER_DAY : ((const int64_t *)values)[row];
    if (type != DUCK_TIMESTAMP_TZ)
        *micros = hl_zone_to_utc(self->zone, *micros);
    return true;
}

static int64_t wall_clock(const call *self, int64_t micros)
{
    return micros + hl_zone_offset_seconds(self->zone, micros) * HL_MICROS_PER_SECOND;
}

static void write_result(call *self, int64_t micros, duck_vector *vector, void *data, size_t row)
{
    switch (self->function->result) {
    case INSTANT:
        ((int64_t *)data)[row] = micros;
        break;
    case SECONDS:
        ((int64_t *)data)[row] = hl_floor_div(micros, HL_MICROS_PER_SECOND);
        break;
    case WALL_CLOCK:
        ((int64_t *)data)[row] = wall_clock(self, micros);
        break;
    case DATE:
        ((int32_t *)data)[row] = (int32_t)hl_floor_div(wall_clock(self, micros), HL_MICROS_PER_DAY);
        break;
    case TEXT:
        self->text.size = 0;
        if (self->pattern)
            hl_time_pattern_format(self->pattern, micros, self->zone, &self->text);
        hl_duck.vector_assign_string_element_len(vector, row, hl_buf_text(&self->text), self->text.size);
        break;
    }
}

static void compute(duck_call_info *info, duck_chunk *arguments, duck_vector *result)
{
    call self = {.function = hl_duck.scalar_function_get_extra_info(info)};
    const void *data[3];
    const uint64_t *validity[3];
    for (size_t i = 0; i < HL_COUNT(data); i++) {
        data[i] = hl_duck.vector_get_data(hl_duck.data_chunk_get_vector(arguments, i));
        validity[i] = hl_duck.vector_get_validity(hl_duck.data_chunk_get_vector(arguments, i));
    }
    hl_duck.vector_ensure_validity_writable(result);
    uint64_t *result_validity = hl_duck.vector_get_validity(result);
    void *result_data = hl_duck.vector_get_data(result);
    for (size_t row = 0, count = hl_duck.data_chunk_get_size(arguments); row < count; row++) {
        bool has_value = true;
        for (size_t i = 0; i < HL_COUNT(validity); i++)
            has_value &= !validity[i] || hl_bit_get(validity[i], row);
        hl_error err;
        if (has_value && (use_pattern(&self, hl_duck_string_view((const duck_string *)data[1] + row), &err) != HL_OK ||
                          use_zone(&self, hl_duck_string_view((const duck_string *)data[2] + row), &err) != HL_OK)) {
            hl_duck.scalar_function_set_error(info, err.message);
            break;
        }
        int64_t micros = 0;
        has_value = has_value && read_value(&self, data[0], row, &micros);
        hl_bit_put(result_validity, row, has_value);
        if (has_value)
            write_result(&self, micros, result, result_data, row);
    }
    hl_time_pattern_free(self.pattern);
    hl_buf_free(&self.text);
}

/* The argument if it is a constant, for hl_duck.free; otherwise NULL. */
static char *constant_argument(duck_bind_info *info, size_t index)
{
    duck_expression *argument = hl_duck.scalar_function_bind_get_argument(info, index);
    duck_context *context = NULL;
    duck_value *value = NULL;
    hl_duck.scalar_function_get_client_context(info, &context);
    if (hl_duck.expression_is_foldable(argument)) {
        duck_error *problem = hl_duck.expression_fold(context, argument, &value);
        hl_duck.destroy_error_data(&problem); /* Running the statement will report it. */
    }
    char *text = value && !hl_duck.is_null_value(value) ? hl_duck.get_varchar(value) : NULL;
    hl_duck.destroy_value(&value);
    hl_duck.destroy_client_context(&context);
    hl_duck.destroy_expression(&argument);
    return text;
}

/* So that a wrong pattern or zone is a fault of the statement, and not of every row. */
static void check_constants(duck_bind_info *info)
{
    char *pattern_text = constant_argument(info, 1);
    char *zone_name = constant_argument(info, 2);
    call trial = {.function = hl_duck.scalar_function_bind_get_extra_info(info)};
    hl_error err;
    if ((pattern_text && use_pattern(&trial, hl_view_of(pattern_text), &err) != HL_OK) ||
        (zone_name && use_zone(&trial, hl_view_of(zone_name), &err) != HL_OK))
        hl_duck.scalar_function_bind_set_error(info, err.message);
    hl_time_pattern_free(trial.pattern);
    hl_duck.free(zone_name);
    hl_duck.free(pattern_text);
}

hl_spark_time *hl_spark_time_register(hl_engine *engine)
{
    hl_spark_time *time = hl_new(hl_spark_time);
    pthread_mutex_init(&time->mutex, NULL);
    hl_error err;
    hl_status status =
        hl_time_pattern_compile("yyyy[-M[-d[[ ]['T'][H[:m[:s[.SSSSSSSSS][[ ]XXX]]]]]]]", &time->cast_pattern, &err);
    HL_ASSERT(status == HL_OK);
    for (size_t result = 0; result < HL_COUNT(results); result++) {
        for (size_t type = 0; type < HL_COUNT(value_types); type++) {
            time->overloads[result][type] = (overload){time, (result_kind)result, value_types[type]};
            hl_scalar_function function = {results[result].name,
                                           results[result].type,
                                           {value_types[type], DUCK_VARCHAR, DUCK_VARCHAR},
                                           check_constants,
                                           compute};
            hl_engine_add_function(engine, &function, &time->overloads[result][type]);
        }
    }
    return time;
}

void hl_spark_time_free(hl_spark_time *time)
{
    if (!time)
        return;
    for (size_t i = 0; i < time->zones.count; i++) {
        free(time->zones.items[i].name);
        hl_zone_free(time->zones.items[i].zone);
    }
    hl_vec_free(&time->zones);
    hl_time_pattern_free(time->cast_pattern);
    pthread_mutex_destroy(&time->mutex);
    free(time);
}
