#include "checks.h"

#include "broker.h"
#include "columns/batch_stream.h"
#include "disk.h"
#include "table/member.h"

static int number_after_letter(const hl_column *column, size_t row)
{
    hl_view text = hl_column_view(column, row);
    int64_t number;
    HL_ASSERT(hl_parse_int64(hl_view_at(text.data + 1, text.size - 1), &number) && number < SIM_MOST_KEYS);
    return (int)number;
}

static void collect(const hl_batch *batch, sim_rows *out)
{
    const hl_column *columns = batch->children;
    for (size_t row = 0; row < batch->length; row++) {
        int key = number_after_letter(&columns[0], row);
        if (out->by_key[key].ts)
            sim_fail("a reader sees k%d twice", key);
        out->by_key[key] = (sim_row){(int32_t)hl_column_int64(&columns[1], row), hl_column_int32(&columns[2], row),
                                     number_after_letter(&columns[3], row)};
    }
}

static hl_status read_rows(const hl_options *options, sim_rows *out, hl_error *err)
{
    struct ArrowArrayStream stream;
    hl_stream_reader reader = {0};
    hl_batch batch = {0};
    hl_status status = hl_read(SIM_TABLE, options, &stream, err);
    if (status == HL_OK)
        status = hl_stream_reader_open(&stream, &reader, err);
    while (status == HL_OK && (status = hl_stream_reader_next(&reader, &batch, err)) == HL_OK && batch.length)
        collect(&batch, out);
    hl_column_free(&batch);
    hl_stream_reader_free(&reader);
    return status;
}

static void compare(const sim_rows *got, const sim_rows *wanted, const hl_time *as_of)
{
    for (size_t key = 0; key < SIM_MOST_KEYS; key++) {
        const sim_row *a = &got->by_key[key];
        const sim_row *b = &wanted->by_key[key];
        if (memcmp(a, b, sizeof *a) != 0)
            sim_fail("as of %s, a reader sees k%zu with ts %d, v %d in p%d, and should see ts %d, v %d in p%d",
                     hl_time_is_set(as_of) ? as_of->text : "now", key, a->ts, a->value, a->partition, b->ts, b->value,
                     b->partition);
    }
}

hl_status sim_read(sim_actor *self, const hl_options *options)
{
    const size_t first = oracle.state_count;
    const size_t commits = oracle.commit_count;
    const size_t undone = oracle.undone_count;
    sim_rows rows = {0};
    hl_status status = read_rows(options, &rows, &self->err);
    /* A reader may lose its files to the cleaner or a rollback. It then fails, and never gives other rows. */
    bool is_overtaken = oracle.undone_count != undone || oracle.commit_count >= commits + sim_retained_commits;
    if (status != HL_OK)
        return is_overtaken && (status == HL_NOT_FOUND || status == HL_CORRUPT || status == HL_CONFLICT) ? HL_OK
                                                                                                         : status;
    for (size_t state = first; !self->expected && state < oracle.state_count; state++)
        if (memcmp(&rows, &sim_oracle_state(state)->rows, sizeof rows) == 0)
            return HL_OK;
    compare(&rows, self->expected ? &self->expected->rows : &sim_oracle_present()->rows, &self->instant);
    return HL_OK;
}

hl_status sim_verify(sim_actor *self, const hl_options *options)
{
    struct ArrowArrayStream stream;
    hl_verify_summary summary;
    hl_stream_reader reader = {0};
    hl_batch findings = {0};
    hl_status status = hl_verify(SIM_TABLE, options, NULL, &stream, &summary, &self->err);
    if (status == HL_OK)
        status = hl_stream_reader_open(&stream, &reader, &self->err);
    if (status == HL_OK)
        status = hl_stream_reader_next(&reader, &findings, &self->err);
    for (size_t row = 0; row < findings.length; row++) {
        const hl_column *checks = &findings.children[hl_field_index(&reader.schema, "check")];
        const hl_column *messages = &findings.children[hl_field_index(&reader.schema, "message")];
        /* That one is advice on speed. */
        if (!hl_view_equal(hl_column_view(checks, row), hl_view_of("small-files")))
            sim_fail("verify finds that %.*s", HL_VIEW_ARGS(hl_column_view(messages, row)));
    }
    hl_column_free(&findings);
    hl_stream_reader_free(&reader);
    return status;
}

void sim_check_present(void)
{
    sim_actor reader = {.task = SIM_READ};
    if (!oracle.is_erasing)
        sim_run(&reader, 1);
}

/* Going back makes older commits the newest again, after their files may have been cleaned. */
static void check_past(void)
{
    for (size_t i = 0; i + 1 < oracle.commit_count; i++) {
        const sim_commit *commit = &oracle.commits[i];
        if (commit->is_saved || (i + sim_retained_commits >= oracle.commit_count && !oracle.undone_count))
            sim_must((sim_actor){.task = SIM_READ, .instant = commit->time, .expected = sim_oracle_as_of(i)});
    }
}

static void count_letters(sim_file *file, uint8_t counts[SIM_STREAM_LANES][SIM_MOST_MESSAGES])
{
    hl_names lines = {0};
    hl_names_split(hl_buf_text(&file->content), '\n', &lines);
    for (size_t i = 0; i < lines.count; i++) {
        json_t *letter = json_loads(lines.items[i], 0, NULL);
        if (!letter)
            sim_fail("%s is damaged", file->path);
        size_t first_lane = strcmp(hl_member_text(letter, "topic"), sim_topic_names[0]) == 0 ? 0 : SIM_LANES_OF_TOPIC;
        counts[first_lane + (size_t)json_integer_value(json_object_get(letter, "partition"))]
              [json_integer_value(json_object_get(letter, "offset"))]++;
        json_decref(letter);
    }
    hl_names_free(&lines);
}

/* A commit that is undone before its letters were shown never shows them. */
static void check_letters(void)
{
    uint8_t counts[SIM_STREAM_LANES][SIM_MOST_MESSAGES] = {0};
    for (sim_file *file = disk.files.items; file != disk.files.items + disk.files.count; file++)
        if (hl_text_starts_with(file->path, SIM_LETTERS) && hl_text_ends_with(file->path, ".jsonl"))
            count_letters(file, counts);
    for (size_t lane = 0; lane < SIM_STREAM_LANES; lane++) {
        for (size_t offset = 0; offset < sim_oracle_present()->offsets[lane]; offset++) {
            int commits = oracle.letters[lane][offset];
            if (counts[lane][offset] > commits || (commits && !counts[lane][offset]))
                sim_fail("message %zu of lane %zu has %d dead letters for %d commits", offset, lane,
                         counts[lane][offset], commits);
        }
    }
}

void sim_check_all(void)
{
    sim_check_present();
    check_past();
    check_letters();
    if (oracle.commit_count)
        sim_must((sim_actor){.task = SIM_VERIFY});
}
