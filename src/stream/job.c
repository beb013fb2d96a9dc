#include "stream/job.h"

#include "base/options.h"

#define ENOUGH_SAMPLES 1000
#define SAMPLING_US 300000

static hl_status open_source(hl_stream_job *job, hl_error *err)
{
    if (hl_options_get(job->options, "socket"))
        return hl_socket_source_open(job->options, &job->source, err);
    bool commits = job->storage && !hl_options_boolean(job->options, "dry-run");
    return hl_kafka_source_open(job->options, &job->runtime, commits ? job->storage->location : NULL, &job->source,
                                err);
}

static hl_status open_writer(hl_stream_job *job, bool is_retry, hl_error *err)
{
    char name[] = "(socket)"; /* As no topic can be named. */
    const hl_names socket = {.items = (char *[]){name}, .count = 1};
    return hl_writer_open_for_stream(job->storage, job->options, &job->runtime, is_retry ? HL_WRITER_RETRY : 0,
                                     job->source->is_kafka ? &job->source->topics : &socket, &job->writer, err);
}

hl_status hl_stream_job_open(const char *location, const hl_options *options, const hl_stream_host *host, bool is_retry,
                             hl_stream_job *out, hl_error *err)
{
    *out = (hl_stream_job){.options = options};
    hl_runtime_init_within(&out->runtime, options, host->pool);
    hl_status status = hl_input_check_options(options, err);
    if (status == HL_OK && location)
        status = hl_storage_open(location, options, &out->storage, err);
    if (out->storage && host->vitals)
        out->storage->counts = &host->vitals->requests;
    if (status == HL_OK)
        status =
            hl_pipeline_open(options, &out->runtime, out->storage ? out->storage->location : NULL, &out->pipeline, err);
    out->pipeline.console = host->console;
    out->pipeline.vitals = host->vitals;
    /* The source comes before the writer, so that a wrong broker or topic leaves nothing behind. */
    if (status == HL_OK)
        status = open_source(out, err);
    if (status == HL_OK && location)
        status = open_writer(out, is_retry, err);
    /* What a socket has given cannot be read again. */
    if (out->writer && hl_options_get(options, "socket"))
        hl_writer_reserve(out->writer, true);
    if (status == HL_OK && location)
        status = hl_pipeline_attach(&out->pipeline, out->writer, err);
    if (status != HL_OK)
        return status;
    out->feed = hl_feed_new(out->source, &out->pipeline, &out->runtime);
    return hl_feed_settle_schema(out->feed, (hl_messages){0}, err);
}

hl_status hl_stream_job_seek(hl_stream_job *job, hl_error *err)
{
    const hl_writer *writer = job->writer;
    return job->source->ops->start(job->source, writer ? hl_writer_table(writer) : NULL,
                                   writer ? hl_writer_timeline(writer) : NULL, err);
}

/* It looks past the batch's limit, and gives a backlog a moment to arrive: the more samples, the better the schema. */
hl_status hl_stream_job_sample(hl_stream_job *job, hl_error *err)
{
    hl_source *source = job->source;
    int64_t deadline_us = hl_monotonic_us() + SAMPLING_US;
    hl_messages samples;
    hl_status status;
    while ((status = source->ops->peek(source, SIZE_MAX, 0, &samples, err)) == HL_OK && samples.count) {
        if (samples.count >= HL_MIN(source->ops->state(source).lag, ENOUGH_SAMPLES) || hl_monotonic_us() >= deadline_us)
            return hl_feed_settle_schema(job->feed, samples, err);
        hl_sleep_ms(5);
    }
    return status;
}

void hl_stream_job_free(hl_stream_job *job)
{
    hl_feed_free(job->feed);
    hl_pipeline_free(&job->pipeline);
    hl_writer_free(job->writer);
    if (job->source)
        job->source->ops->destroy(job->source);
    hl_storage_free(job->storage);
    hl_runtime_free(&job->runtime);
}
