#include "write/time_partition.h"

#include <math.h>

#include "base/time_pattern.h"
#include "write/table_options.h"

#define TYPE HL_OPTION_TIMEBASED "timestamp.type"
#define UNIT HL_OPTION_TIMEBASED "timestamp.scalar.time.unit"
#define INPUT_FORMAT HL_OPTION_TIMEBASED "input.dateformat"
#define ZONE HL_OPTION_TIMEBASED "timezone"

/* Years 1 to 9999. Anything else is a unit mistaken for another, and would make nonsense folders. */
#define EARLIEST_MS INT64_C(-62135596800000)
#define LATEST_MS INT64_C(253402300799999)

struct hl_time_partition {
    int64_t nanos_per_unit; /* 0 if numbers are not expected. */
    HL_VEC(hl_time_pattern *) inputs;
    hl_time_pattern *output;
    hl_zone *input_zone;
    hl_zone *output_zone; /* Without one, text is formatted in the zone that it was parsed in. */
};

static void set_default(hl_options *options, const char *name, const char *value)
{
    if (!hl_options_get(options, name))
        hl_properties_set(&options->values, name, value);
}

void hl_time_partition_complete_options(const hl_field *field, hl_options *options)
{
    bool is_timestamp = field->type == HL_TYPE_TIMESTAMP || field->type == HL_TYPE_TIMESTAMP_NTZ;
    bool has_no_zone = field->type == HL_TYPE_DATE || field->type == HL_TYPE_TIMESTAMP_NTZ;
    if (field->type == HL_TYPE_STRING) {
        set_default(options, TYPE, "DATE_STRING");
        set_default(options, INPUT_FORMAT,
                    "yyyy-MM-dd'T'HH:mm:ss.SSSZ,yyyy-MM-dd'T'HH:mm:ssZ,yyyy-MM-dd HH:mm:ss,yyyy-MM-dd");
    } else if ((is_timestamp || field->type == HL_TYPE_DATE) && !hl_options_get(options, TYPE)) {
        set_default(options, TYPE, "SCALAR"); /* Older releases have no EPOCHMICROSECONDS. */
        set_default(options, UNIT, is_timestamp ? "MICROSECONDS" : "DAYS");
    } else {
        set_default(options, TYPE, "EPOCHMILLISECONDS");
    }
    /* Java would fall back on the JVM's zone, so one is always stored. */
    const char *zone = hl_options_get(options, "timezone");
    bool is_offset = zone && (*zone == '+' || *zone == '-');
    char *java_zone = hl_format("%s%s", is_offset && !has_no_zone ? "GMT" : "", zone && !has_no_zone ? zone : "UTC");
    if (!hl_options_get(options, HL_OPTION_TIMEBASED "output.timezone") &&
        !hl_options_get(options, HL_OPTION_TIMEBASED "input.timezone"))
        set_default(options, ZONE, java_zone);
    free(java_zone);
}

static int64_t nanos_per_unit(const hl_options *options)
{
    static const struct {
        const char *type;
        const char *unit;
        int64_t nanos;
    } units[] = {
        {"", "NANOSECONDS", 1},
        {"EPOCHMICROSECONDS", "MICROSECONDS", 1000},
        {"EPOCHMILLISECONDS", "MILLISECONDS", 1000000},
        {"UNIX_TIMESTAMP", "SECONDS", 1000000000},
        {"", "MINUTES", INT64_C(60000000000)},
        {"", "HOURS", INT64_C(3600000000000)},
        {"", "DAYS", INT64_C(86400000000000)},
    };
    for (size_t i = 0; i < HL_COUNT(units); i++)
        if (hl_options_is(options, TYPE, units[i].type) ||
            (hl_options_is(options, TYPE, "SCALAR") && hl_options_is(options, UNIT, units[i].unit)))
            return units[i].nanos;
    return 0;
}

static hl_status open_zone(const hl_options *options, const char *name, hl_zone **out, hl_error *err)
{
    const char *shared = hl_options_get(options, ZONE);
    const char *zone = shared && *shared ? shared : hl_options_get(options, name);
    return zone && *zone ? hl_zone_open(zone, out, err) : HL_OK;
}

hl_status hl_time_partition_new(const hl_options *options, hl_time_partition **out, hl_error *err)
{
    const char *output = hl_options_get(options, "partition-format");
    *out = NULL;
    if (!output || !hl_options_get(options, TYPE))
        return hl_fail(err, HL_BAD_OPTION,
                       "the table is partitioned by time and does not record how; give the job's " TYPE
                       " and " HL_OPTION_TIMEBASED "output.dateformat");
    hl_time_partition *format = hl_new(hl_time_partition);
    format->nanos_per_unit = nanos_per_unit(options);
    hl_names inputs = {0};
    hl_names_split(hl_options_get(options, INPUT_FORMAT), ',', &inputs);

    hl_status status = hl_time_pattern_compile(output, &format->output, err);
    for (size_t i = 0; status == HL_OK && i < inputs.count; i++) {
        hl_vec_push(&format->inputs, NULL);
        status = hl_time_pattern_compile(inputs.items[i], &format->inputs.items[i], err);
    }
    if (status == HL_OK)
        status = open_zone(options, HL_OPTION_TIMEBASED "input.timezone", &format->input_zone, err);
    if (status == HL_OK)
        status = open_zone(options, HL_OPTION_TIMEBASED "output.timezone", &format->output_zone, err);
    hl_names_free(&inputs);
    if (status == HL_OK)
        *out = format;
    else
        hl_time_partition_free(format);
    return status;
}

static bool append_text(const hl_time_partition *format, hl_view text, hl_buf *out)
{
    hl_written_time time;
    for (size_t i = 0; i < format->inputs.count; i++) {
        if (!hl_time_pattern_parse(format->inputs.items[i], text, &time))
            continue;
        const hl_zone *zone = format->output_zone ? format->output_zone : format->input_zone;
        int64_t micros = zone ? hl_written_time_to_utc(&time, format->input_zone) : time.local_micros;
        hl_time_pattern_format(format->output, micros, zone, out);
        return true;
    }
    return false;
}

/* Java drops fractions, and takes 1 for null. */
static bool whole_units(const hl_scalar *value, hl_int128 *out)
{
    *out = value->is_null ? 1 : value->integer;
    if (value->is_null)
        return true;
    if (value->type == HL_TYPE_FLOAT || value->type == HL_TYPE_DOUBLE) {
        if (!(fabs(value->real) < 0x1p63))
            return false;
        *out = (int64_t)value->real;
    }
    for (int i = 0; value->type == HL_TYPE_DECIMAL && i < value->scale; i++)
        *out /= 10;
    return *out >= INT64_MIN && *out <= INT64_MAX;
}

bool hl_time_partition_append(const hl_time_partition *format, const hl_scalar *value, hl_buf *out)
{
    hl_int128 units = 0;
    if (value->type == HL_TYPE_STRING && !value->is_null)
        return append_text(format, value->bytes, out);
    if (!whole_units(value, &units) || (!format->nanos_per_unit && !value->is_null))
        return false;
    hl_int128 millis = format->nanos_per_unit == 1000000 ? units : units * format->nanos_per_unit / 1000000;
    if (millis < EARLIEST_MS || millis > LATEST_MS)
        return false;
    hl_time_pattern_format(format->output, (int64_t)millis * 1000, format->output_zone, out);
    return true;
}

void hl_time_partition_free(hl_time_partition *format)
{
    if (!format)
        return;
    for (size_t i = 0; i < format->inputs.count; i++)
        hl_time_pattern_free(format->inputs.items[i]);
    hl_vec_free(&format->inputs);
    hl_time_pattern_free(format->output);
    hl_zone_free(format->input_zone);
    hl_zone_free(format->output_zone);
    free(format);
}
