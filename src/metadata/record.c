#include "metadata/record.h"

#include <inttypes.h>

#include "format/avro_type.h"
#include "format/avro_wire.h"

typedef enum target {
    IGNORED,
    AS_RECORD,
    AS_FILES,
    AS_TEXT,
    AS_COUNT,
    AS_ENUM,
    AS_FLAG,
    AS_BOUND,
} target;

/* Where a member of the schema goes. Releases add members, so they are found by name. */
typedef struct rule {
    const char *name;
    target target;
    size_t offset;
    const struct rule *members; /* They end with one without a name. */
    bool is_recent;             /* Older releases lack it. */
} rule;

#define AT(member) offsetof(hl_metadata_record, member)

static const rule file_rules[] = {
    {"size", AS_COUNT, offsetof(hl_listed_file, size)},
    {"isDeleted", AS_FLAG, offsetof(hl_listed_file, is_deleted)},
    {0},
};

static const rule type_rules[] = {
    {"typeOrdinal", AS_ENUM, AT(stats.type)},
    {"additionalInfo", AS_TEXT, AT(stats.type_details)},
    {0},
};

static const rule stats_rules[] = {
    {"fileName", AS_TEXT, AT(stats.file_name)},
    {"columnName", AS_TEXT, AT(stats.column_name)},
    {"minValue", AS_BOUND, AT(stats.min)},
    {"maxValue", AS_BOUND, AT(stats.max)},
    {"valueCount", AS_COUNT, AT(stats.value_count)},
    {"nullCount", AS_COUNT, AT(stats.null_count)},
    {"totalSize", AS_COUNT, AT(stats.total_size)},
    {"totalUncompressedSize", AS_COUNT, AT(stats.total_uncompressed_size)},
    {"isDeleted", AS_FLAG, AT(stats.is_deleted)},
    {"isTightBound", AS_FLAG, AT(stats.is_tight), .is_recent = true},
    {"valueType", AS_RECORD, 0, type_rules, .is_recent = true},
    {0},
};

static const rule location_rules[] = {
    {"partitionName", AS_TEXT, AT(location.partition)},
    {"fileIdHighBits", AS_COUNT, AT(location.uuid_high)},
    {"fileIdLowBits", AS_COUNT, AT(location.uuid_low)},
    {"fileIndex", AS_COUNT, AT(location.file_index)},
    {"fileId", AS_TEXT, AT(location.file_id)},
    {"instantTime", AS_COUNT, AT(location.instant_ms)},
    {"fileIdEncoding", AS_FLAG, AT(location.has_plain_file_id)},
    {0},
};

static const rule record_rules[] = {
    {"type", AS_ENUM, AT(type)},
    {"filesystemMetadata", AS_FILES, AT(files), file_rules},
    {"ColumnStatsMetadata", AS_RECORD, 0, stats_rules},
    {"recordIndexMetadata", AS_RECORD, 0, location_rules, .is_recent = true},
    {0},
};

/* A rule bound to a member of the schema. */
typedef struct step {
    const hl_avro_type *type;
    target target;
    size_t offset;
    struct step *members;
    size_t member_count;
} step;

struct hl_metadata_decoder {
    hl_avro_schema schema;
    step root;
};

static bool is_integer(const hl_avro_type *type)
{
    return type->kind == HL_AVRO_INT || type->kind == HL_AVRO_LONG;
}

static bool fits(target wanted, const hl_avro_type *type)
{
    switch (wanted) {
    case AS_RECORD:
        return type->kind == HL_AVRO_RECORD;
    case AS_FILES:
        return type->kind == HL_AVRO_MAP && type->members[0].type->kind == HL_AVRO_RECORD;
    case AS_TEXT:
        return type->kind == HL_AVRO_STRING;
    case AS_FLAG:
        return type->kind == HL_AVRO_BOOLEAN || is_integer(type);
    case AS_BOUND:
        return type->kind == HL_AVRO_UNION && type->null_branch == HL_STAT_NULL;
    default:
        return is_integer(type);
    }
}

static hl_status check_members(const rule *members, const hl_avro_type *record, hl_error *err)
{
    for (; members->name; members++) {
        size_t at = 0;
        while (at < record->member_count && strcmp(record->members[at].name, members->name) != 0)
            at++;
        if (at == record->member_count && !members->is_recent)
            return hl_fail(err, HL_CORRUPT, "its schema lacks %s", members->name);
    }
    return HL_OK;
}

static hl_status bind(const rule *wanted, const hl_avro_type *type, step *out, hl_error *err)
{
    *out = (step){type, wanted->target, wanted->offset};
    type = wanted->target == AS_BOUND ? type : hl_avro_without_null(type);
    if (wanted->target != IGNORED && !fits(wanted->target, type))
        return hl_fail(err, HL_UNSUPPORTED, "its schema gives %s a type that is unknown", wanted->name);
    if (!wanted->members)
        return HL_OK;
    type = wanted->target == AS_FILES ? type->members[0].type : type;
    out->member_count = type->member_count;
    out->members = hl_alloc(type->member_count, sizeof *out->members);
    hl_status status = check_members(wanted->members, type, err);
    for (size_t i = 0; status == HL_OK && i < type->member_count; i++) {
        const rule *member = wanted->members;
        while (member->name && strcmp(member->name, type->members[i].name) != 0)
            member++;
        status = bind(member, type->members[i].type, &out->members[i], err);
    }
    return status;
}

hl_status hl_metadata_decoder_new(hl_view schema_json, hl_metadata_decoder **out, hl_error *err)
{
    hl_metadata_decoder *decoder = hl_new(hl_metadata_decoder);
    hl_status status = hl_avro_schema_load_record(schema_json, &decoder->schema, err);
    if (status == HL_BAD_INPUT)
        status = err->status = HL_CORRUPT;
    if (status == HL_OK)
        status = bind(&(rule){"a record", AS_RECORD, 0, record_rules}, decoder->schema.root, &decoder->root, err);
    if (status != HL_OK)
        hl_metadata_decoder_free(decoder);
    *out = status == HL_OK ? decoder : NULL;
    return status;
}

static hl_stat_value read_bound(hl_cursor *in, const hl_avro_type *wrappers)
{
    hl_stat_value value = {(hl_stat_wrapper)hl_avro_read_index(in, wrappers->member_count)};
    const hl_avro_type *wrapper = wrappers->members[value.wrapper].type;
    hl_avro_kind kind =
        wrapper->kind == HL_AVRO_RECORD && wrapper->member_count == 1 ? wrapper->members[0].type->kind : HL_AVRO_NULL;
    if (kind == HL_AVRO_BOOLEAN)
        value.integer = hl_avro_read_boolean(in);
    else if (kind == HL_AVRO_INT || kind == HL_AVRO_LONG)
        value.integer = hl_avro_read_long(in);
    else if (kind == HL_AVRO_FLOAT)
        value.real = hl_avro_read_float(in);
    else if (kind == HL_AVRO_DOUBLE)
        value.real = hl_avro_read_double(in);
    else if (kind == HL_AVRO_BYTES || kind == HL_AVRO_STRING)
        value.bytes = hl_avro_read_bytes(in);
    else if (value.wrapper != HL_STAT_NULL) /* No column's bound is an array. */
        hl_cursor_fail(in);
    return value;
}

static void read_members(hl_cursor *in, const step *record, void *out);

static void read_files(hl_cursor *in, const step *map, hl_listed_files *out)
{
    for (uint64_t count; (count = hl_avro_read_item_count(in));) {
        for (; count && !in->failed; count--) {
            hl_listed_file file = {hl_avro_read_bytes(in)};
            read_members(in, map, &file);
            hl_vec_push(out, file);
        }
    }
}

static void read_value(hl_cursor *in, const step *self, void *out)
{
    const hl_avro_type *type = self->type;
    if (type->kind == HL_AVRO_UNION && self->target != AS_BOUND)
        type = type->members[hl_avro_read_index(in, type->member_count)].type;
    if (type->kind == HL_AVRO_NULL) {
        if (self->target == AS_COUNT)
            *(int64_t *)out = HL_STAT_NO_COUNT;
        return;
    }
    switch (self->target) {
    case IGNORED:
        hl_avro_skip(in, type);
        break;
    case AS_RECORD:
        read_members(in, self, out);
        break;
    case AS_FILES:
        read_files(in, self, out);
        break;
    case AS_TEXT:
        *(hl_view *)out = hl_avro_read_bytes(in);
        break;
    case AS_COUNT:
        *(int64_t *)out = hl_avro_read_long(in);
        break;
    case AS_ENUM:
        *(unsigned *)out = (unsigned)hl_avro_read_int(in);
        break;
    case AS_FLAG:
        *(bool *)out = type->kind == HL_AVRO_BOOLEAN ? hl_avro_read_boolean(in) : hl_avro_read_long(in) != 0;
        break;
    case AS_BOUND:
        *(hl_stat_value *)out = read_bound(in, type);
        break;
    }
}

static void read_members(hl_cursor *in, const step *record, void *out)
{
    for (size_t i = 0; i < record->member_count; i++)
        read_value(in, &record->members[i], (char *)out + record->members[i].offset);
}

hl_status hl_metadata_decode(const hl_metadata_decoder *decoder, hl_view bytes, hl_metadata_record *out, hl_error *err)
{
    *out = (hl_metadata_record){.key = out->key, .files = out->files};
    out->files.count = 0;
    hl_cursor in = hl_cursor_over(bytes);
    read_members(&in, &decoder->root, out);
    if (in.failed || in.left || (out->type == HL_METADATA_RECORD_LOCATION && !out->location.partition.data))
        return hl_fail(err, HL_CORRUPT, "the record of '%.*s' does not fit its schema", HL_VIEW_ARGS(out->key));
    return HL_OK;
}

static void free_members(step *self)
{
    for (size_t i = 0; i < self->member_count; i++)
        free_members(&self->members[i]);
    free(self->members);
}

void hl_metadata_decoder_free(hl_metadata_decoder *decoder)
{
    if (!decoder)
        return;
    free_members(&decoder->root);
    hl_avro_schema_free(&decoder->schema);
    free(decoder);
}

void hl_record_location_append_file_id(const hl_record_location *location, hl_buf *out)
{
    const uint64_t high = (uint64_t)location->uuid_high;
    const uint64_t low = (uint64_t)location->uuid_low;
    if (location->has_plain_file_id) {
        hl_buf_append_view(out, location->file_id);
        return;
    }
    hl_buf_printf(out, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
                  high >> 16 & 0xffff, high & 0xffff, low >> 48, low & 0xffffffffffff);
    if (location->file_index >= 0)
        hl_buf_printf(out, "-%" PRId64, location->file_index);
}
