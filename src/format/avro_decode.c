/* Bare Avro records to a batch of the wanted schema: which field goes where, and what must be converted. */

#include "columns/convert.h"
#include "format/avro.h"
#include "format/avro_read.h"

/* One field of the writer's record. */
typedef struct step {
    const hl_avro_member *member;
    ptrdiff_t target; /* Its position among the wanted fields, or -1 to skip it. */
    hl_field stored;  /* The column that it is read into, before any conversion. */
} step;

struct hl_avro_decoder {
    hl_avro_schema writer;
    hl_field wanted;
    HL_VEC(step) steps;
    size_t steps_needed; /* Up to the last that is wanted. */
};

static hl_status plan_read(step *s, const hl_field *wanted, hl_error *err)
{
    hl_status status = hl_avro_type_to_field(s->member->type, s->member->name, &s->stored, err);
    if (status != HL_OK)
        return status;
    /* A trial without rows, so that types which do not go together are refused before any record is read. */
    hl_column trial = hl_column_make(&s->stored);
    status = hl_column_convert(&trial, &s->stored, wanted, err);
    hl_column_free(&trial);
    return status;
}

static hl_status plan(hl_avro_decoder *decoder, hl_error *err)
{
    const hl_avro_type *record = decoder->writer.root;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < record->member_count; i++) {
        step s = {.member = &record->members[i], .target = -1};
        /* A field of type null says no more than a missing one. */
        if (s.member->type->kind != HL_AVRO_NULL)
            s.target = hl_field_index(&decoder->wanted, s.member->name);
        if (s.target >= 0) {
            status = plan_read(&s, &decoder->wanted.children[s.target], err);
            decoder->steps_needed = i + 1;
        }
        hl_vec_push(&decoder->steps, s);
    }
    return status;
}

hl_status hl_avro_decoder_new(hl_view writer_json, const hl_field *wanted, hl_avro_decoder **out, hl_error *err)
{
    hl_avro_decoder *decoder = hl_new(hl_avro_decoder);
    decoder->wanted = hl_field_copy(wanted);
    hl_status status = hl_avro_schema_load_record(writer_json, &decoder->writer, err);
    if (status == HL_OK)
        status = plan(decoder, err);
    if (status != HL_OK) {
        hl_avro_decoder_free(decoder);
        decoder = NULL;
    }
    *out = decoder;
    return status;
}

void hl_avro_decoder_free(hl_avro_decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->steps.count; i++)
        hl_field_free(&decoder->steps.items[i].stored);
    hl_vec_free(&decoder->steps);
    hl_field_free(&decoder->wanted);
    hl_avro_schema_free(&decoder->writer);
    free(decoder);
}

/* An earlier result may be of another schema, or its columns may have been moved out or replaced. */
static bool is_reusable(const hl_column *column, const hl_field *field)
{
    if (column->type != field->type || column->child_count != field->child_count || column->imported)
        return false;
    for (size_t i = 0; i < field->child_count; i++)
        if (!is_reusable(&column->children[i], &field->children[i]))
            return false;
    return true;
}

static void make_empty(hl_column *column, const hl_field *field)
{
    if (is_reusable(column, field)) {
        hl_column_truncate(column, 0);
    } else {
        hl_column_free(column);
        *column = hl_column_make(field);
    }
}

static const hl_cursor *first_failed(const hl_avro_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->records[i].failed)
            return &group->records[i];
    return NULL;
}

/* Finds the field to blame by reading the record again, so that the usual path need not look after every field. */
static hl_status explain_failure(const hl_avro_decoder *decoder, hl_view record, hl_error *err)
{
    hl_cursor in = hl_cursor_over(record);
    size_t empty_items_allowed = HL_AVRO_MAX_EMPTY_ITEMS;
    for (size_t i = 0; i < decoder->steps_needed; i++) {
        const step *s = &decoder->steps.items[i];
        if (s->target < 0) {
            hl_avro_skip(&in, s->member->type);
        } else {
            hl_column scratch = hl_column_make(&s->stored);
            hl_avro_read(&in, s->member->type, &scratch, &empty_items_allowed);
            hl_column_free(&scratch);
        }
        if (in.failed)
            return hl_fail(err, HL_CORRUPT, "field %s of an Avro record is cut short or does not fit its type",
                           s->member->name);
    }
    return hl_fail(err, HL_CORRUPT, "an Avro record of %zu bytes does not match its schema", record.size);
}

static hl_status read_group(const hl_avro_decoder *decoder, const hl_view *records, hl_avro_group *group, hl_batch *out,
                            hl_error *err)
{
    for (size_t i = 0; i < decoder->steps_needed; i++) {
        const step *s = &decoder->steps.items[i];
        if (s->target < 0)
            hl_avro_group_skip(group, s->member->type);
        else
            hl_avro_group_read(group, s->member->type, &out->children[s->target]);
    }
    const hl_cursor *failed = first_failed(group);
    if (failed)
        return explain_failure(decoder, records[failed - group->records], err);
    for (size_t i = 0; decoder->steps_needed == decoder->steps.count && i < group->count; i++)
        if (group->records[i].left)
            return hl_fail(err, HL_CORRUPT, "an Avro record has %zu bytes more than its schema accounts for",
                           group->records[i].left);
    return HL_OK;
}

static hl_status read_records(const hl_avro_decoder *decoder, const hl_view *records, size_t count, hl_batch *out,
                              hl_error *err)
{
    hl_avro_group group;
    group.empty_items_allowed = HL_AVRO_MAX_EMPTY_ITEMS;
    size_t total_bytes = 0;
    hl_status status = HL_OK;
    for (size_t start = 0; status == HL_OK && start < count; start += HL_AVRO_GROUP) {
        group.count = HL_MIN(count - start, HL_AVRO_GROUP);
        group.bytes = 0;
        for (size_t i = 0; i < group.count; i++) {
            group.records[i] = hl_cursor_over(records[start + i]);
            group.bytes += records[start + i].size;
        }
        total_bytes += group.bytes;
        if (total_bytes > HL_AVRO_MAX_COLUMN_BYTES)
            return hl_fail(err, HL_UNSUPPORTED, "more than 1 GiB of Avro records cannot be decoded at once");
        status = read_group(decoder, records + start, &group, out, err);
    }
    return status;
}

hl_status hl_avro_decode(hl_avro_decoder *decoder, const hl_view *records, size_t count, hl_batch *out, hl_error *err)
{
    const hl_field *wanted = &decoder->wanted;
    const step *steps = decoder->steps.items;
    make_empty(out, wanted);
    for (size_t i = 0; i < decoder->steps_needed; i++)
        if (steps[i].target >= 0)
            make_empty(&out->children[steps[i].target], &steps[i].stored);

    hl_status status = read_records(decoder, records, count, out, err);
    for (size_t i = 0; status == HL_OK && i < decoder->steps_needed; i++) {
        const step *s = &steps[i];
        if (s->target >= 0)
            status = hl_column_convert(&out->children[s->target], &s->stored, &wanted->children[s->target], err);
    }
    if (status != HL_OK) {
        make_empty(out, wanted);
        return status;
    }
    /* Fields that the writer did not have are still empty. */
    for (size_t i = 0; i < out->child_count; i++)
        hl_column_append_nulls(&out->children[i], count - out->children[i].length);
    out->length = count;
    return HL_OK;
}
