#include "base/clock.h"
#include "base/options.h"
#include "stream/kafka/producer.h"
#include "stream/sample_format.h"
#include "stream/stream.h"

#define LINES_BYTES (64 * HL_KIB)

typedef struct pace {
    int64_t rate; /* Messages a second; 0 for no limit. */
    int64_t start_us;
} pace;

static pace pace_start(const hl_options *options)
{
    return (pace){hl_options_number(options, "rate"), hl_monotonic_us()};
}

/* Whole milliseconds until message number `index` is due; not positive if it is. */
static int64_t pace_delay_ms(const pace *self, uint64_t index)
{
    if (!self->rate)
        return 0;
    return (self->start_us + (int64_t)((double)index * 1e6 / (double)self->rate) - hl_monotonic_us()) / 1000;
}

static hl_status generate_lines(hl_samples *samples, hl_sample_format *format, const hl_options *options,
                                hl_lines_handler handler, void *context, hl_error *err)
{
    uint64_t count = (uint64_t)hl_options_number(options, "n");
    pace pacing = pace_start(options);
    hl_buf sample = {0};
    hl_buf lines = {0};
    hl_status status = HL_OK;
    while (status == HL_OK && samples->made < count) {
        sample.size = 0;
        hl_samples_next(samples, &sample);
        hl_buf_append_view(&lines, hl_sample_format_apply(format, hl_buf_view(&sample)));
        hl_buf_append_byte(&lines, '\n');
        bool is_last = samples->made == count;
        int64_t delay_ms = is_last ? 0 : pace_delay_ms(&pacing, samples->made);
        if (is_last || delay_ms > 0 || lines.size >= LINES_BYTES) {
            status = handler(context, lines.data, lines.size, err);
            lines.size = 0;
        }
        if (delay_ms > 0)
            hl_sleep_ms(delay_ms);
    }
    hl_buf_free(&sample);
    hl_buf_free(&lines);
    return status;
}

static hl_status generate_into_kafka(hl_samples *samples, hl_sample_format *format, const hl_options *options,
                                     hl_error *err)
{
    uint64_t count = (uint64_t)hl_options_number(options, "n");
    hl_buf value = {0};
    hl_kafka_producer *producer;
    hl_status status = hl_kafka_producer_open(options, &producer, err);
    pace pacing = pace_start(options);
    while (status == HL_OK && samples->made < count) {
        int64_t delay_ms = pace_delay_ms(&pacing, samples->made);
        if (delay_ms > 0)
            hl_sleep_ms(delay_ms);
        value.size = 0;
        hl_view key = hl_samples_next(samples, &value);
        status = hl_kafka_producer_send(producer, key, hl_sample_format_apply(format, hl_buf_view(&value)), err);
    }
    if (status == HL_OK)
        status = hl_kafka_producer_finish(producer, err);
    hl_kafka_producer_free(producer);
    hl_buf_free(&value);
    return status;
}

static hl_status print_schema(const hl_sample_format *format, hl_lines_handler handler, void *context, hl_error *err)
{
    hl_buf text = {0};
    hl_status status = hl_sample_format_print_schema(format, &text, err);
    hl_buf_append_byte(&text, '\n');
    if (status == HL_OK)
        status = handler(context, text.data, text.size, err);
    hl_buf_free(&text);
    return status;
}

static hl_status generate(hl_samples *samples, hl_sample_format *format, const hl_options *options,
                          hl_lines_handler handler, void *context, hl_error *err)
{
    if (handler && hl_options_boolean(options, "print-schema"))
        return print_schema(format, handler, context, err);
    if (!handler || hl_options_get(options, "brokers") || hl_options_get(options, "topic"))
        return generate_into_kafka(samples, format, options, err);
    if (hl_options_is(options, "format", "avro"))
        return hl_fail(err, HL_BAD_OPTION, "Avro messages are not lines, so --format avro needs --brokers and --topic");
    return generate_lines(samples, format, options, handler, context, err);
}

hl_status hl_stream_generate(const char *kind, const hl_options *options, hl_lines_handler handler, void *context,
                             hl_error *err)
{
    hl_samples samples;
    hl_sample_format *format = NULL;
    hl_status status = hl_samples_init(&samples, kind, options, err);
    if (status == HL_OK)
        status = hl_sample_format_new(&samples, options, &format, err);
    if (status == HL_OK)
        status = generate(&samples, format, options, handler, context, err);
    hl_sample_format_free(format);
    return status;
}
