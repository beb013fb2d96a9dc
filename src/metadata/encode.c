#include "metadata/encode.h"

#include "format/avro_wire.h"
#include "table/schema.h"

enum {
    IS_NULL = 0,
    IS_THERE = 1,
    UUID_LENGTH = 36,
};

/* Java casts what it reads to String, which this property makes it. */
#define TEXT "{'type':'string','avro.java.string':'String'}"
#define FIELD(name, type) "{'name':'" name "','type':" type "}"
#define OPTIONAL(name, type) "{'name':'" name "','type':['null'," type "],'default':null}"
#define RECORD(name, fields) "{'type':'record','name':'" name "','fields':[" fields "]}"
#define IS_DELETED FIELD("isDeleted", "'boolean'")

static const struct {
    const char *name;
    const char *type;
} wrappers[] = {
    [HL_STAT_BOOLEAN] = {"Boolean", "'boolean'"},
    [HL_STAT_INT] = {"Int", "'int'"},
    [HL_STAT_LONG] = {"Long", "'long'"},
    [HL_STAT_FLOAT] = {"Float", "'float'"},
    [HL_STAT_DOUBLE] = {"Double", "'double'"},
    [HL_STAT_BYTES] = {"Bytes", "'bytes'"},
    [HL_STAT_STRING] = {"String", TEXT},
    [HL_STAT_DATE] = {"Date", "'int'"},
    [HL_STAT_DECIMAL] = {"Decimal", "{'type':'bytes','logicalType':'decimal','precision':30,'scale':15}"},
    [HL_STAT_TIME_MICROS] = {"TimeMicros", "{'type':'long','logicalType':'time-micros'}"},
    [HL_STAT_TIMESTAMP_MICROS] = {"TimestampMicros", "'long'"},
    [HL_STAT_LOCAL_DATE] = {"LocalDate", "'int'"},
};

/* The fields that Hudi 1.0 added came with its timeline. */
static bool has_later_fields(const hl_dialect *dialect)
{
    return dialect->has_completion_times;
}

static void append_wrappers(const hl_dialect *dialect, bool defines, hl_buf *out)
{
    hl_stat_wrapper last = has_later_fields(dialect) ? HL_STAT_LOCAL_DATE : HL_STAT_TIMESTAMP_MICROS;
    hl_buf_append_text(out, "['null'");
    for (hl_stat_wrapper i = HL_STAT_BOOLEAN; i <= last; i++)
        if (defines)
            hl_buf_printf(out, "," RECORD("%sWrapper", FIELD("value", "%s")), wrappers[i].name, wrappers[i].type);
        else
            hl_buf_printf(out, ",'%sWrapper'", wrappers[i].name);
    hl_buf_append_text(out, "]");
}

// clang-format off
static void append_stats_field(const hl_dialect *dialect, hl_buf *out)
{
    hl_buf fields = {0};
    hl_buf_append_text(&fields, OPTIONAL("fileName", TEXT) "," OPTIONAL("columnName", TEXT));
    for (int is_max = 0; is_max <= 1; is_max++) {
        hl_buf_printf(&fields, ",{'name':'%sValue','type':", is_max ? "max" : "min");
        append_wrappers(dialect, !is_max, &fields);
        hl_buf_append_text(&fields, ",'default':null}");
    }
    hl_buf_append_text(&fields, "," OPTIONAL("valueCount", "'long'") "," OPTIONAL("nullCount", "'long'") ","
                                OPTIONAL("totalSize", "'long'") "," OPTIONAL("totalUncompressedSize", "'long'") ","
                                IS_DELETED);
    if (has_later_fields(dialect))
        hl_buf_append_text(&fields, ",{'name':'isTightBound','type':'boolean','default':false}");
    if (dialect->has_typed_stats)
        hl_buf_append_text(&fields, "," OPTIONAL("valueType", RECORD("HoodieValueTypeInfo",
                                    FIELD("typeOrdinal", "'int'") "," OPTIONAL("additionalInfo", TEXT))));
    hl_buf_printf(out, "," OPTIONAL("ColumnStatsMetadata", RECORD("HoodieMetadataColumnStats", "%s")),
                  hl_buf_text(&fields));
    hl_buf_free(&fields);
}

char *hl_metadata_schema(const hl_dialect *dialect, bool has_meta_columns)
{
    hl_buf text = {0};
    hl_buf_append_text(&text, "{'type':'record','name':'HoodieMetadataRecord',"
                              "'namespace':'org.apache.hudi.avro.model','fields':[");
    for (size_t i = 0; has_meta_columns && i < HL_META_COUNT; i++)
        hl_buf_printf(&text, OPTIONAL("%s", "'string'") ",", hl_meta_names[i]);
    hl_buf_append_text(&text,
        FIELD("key", TEXT) "," FIELD("type", "'int'") ","
        FIELD("filesystemMetadata", "['null',{'type':'map','avro.java.string':'String','values':"
              RECORD("HoodieMetadataFileInfo", FIELD("size", "'long'") "," IS_DELETED) "}]") ","
        OPTIONAL("BloomFilterMetadata", RECORD("HoodieMetadataBloomFilter",
                 FIELD("type", TEXT) "," FIELD("timestamp", TEXT) "," FIELD("bloomFilter", "'bytes'") "," IS_DELETED)));
    append_stats_field(dialect, &text);
    if (dialect->has_record_index)
        hl_buf_printf(&text, "," OPTIONAL("recordIndexMetadata", RECORD("HoodieRecordIndexInfo",
                      OPTIONAL("partitionName", TEXT) "," OPTIONAL("fileIdHighBits", "'long'") ","
                      OPTIONAL("fileIdLowBits", "'long'") "," OPTIONAL("fileIndex", "'int'") ","
                      OPTIONAL("fileId", TEXT) "," OPTIONAL("instantTime", "'long'") ","
                      "{'name':'fileIdEncoding','type':'int','default':0}%s")),
                      has_later_fields(dialect) ? "," OPTIONAL("position", "'long'") : "");
    if (has_later_fields(dialect))
        hl_buf_append_text(&text, "," OPTIONAL("SecondaryIndexMetadata", RECORD("HoodieSecondaryIndexInfo", IS_DELETED)));
    hl_buf_append_text(&text, "]}");
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\'')
            text.data[i] = '"';
    return hl_buf_take_text(&text);
}
// clang-format on

/* Begins an optional value, and says whether it is there. */
static bool begin_optional(bool is_there, hl_buf *out)
{
    hl_avro_append_long(out, is_there ? IS_THERE : IS_NULL);
    return is_there;
}

static void append_optional_text(hl_view text, hl_buf *out)
{
    begin_optional(true, out);
    hl_avro_append_bytes(out, text);
}

static void append_optional_number(int64_t number, hl_buf *out)
{
    begin_optional(true, out);
    hl_avro_append_long(out, number);
}

static void append_files(const hl_listed_files *files, hl_buf *out)
{
    if (files->count)
        hl_avro_append_long(out, (int64_t)files->count);
    for (size_t i = 0; i < files->count; i++) {
        hl_avro_append_bytes(out, files->items[i].name);
        hl_avro_append_long(out, files->items[i].size);
        hl_buf_append_byte(out, files->items[i].is_deleted);
    }
    hl_avro_append_long(out, 0);
}

static void append_bound(const hl_dialect *dialect, const hl_stat_value *value, hl_buf *out)
{
    hl_stat_wrapper wrapper =
        value->wrapper == HL_STAT_LOCAL_DATE && !has_later_fields(dialect) ? HL_STAT_DATE : value->wrapper;
    hl_avro_append_long(out, wrapper);
    if (wrapper == HL_STAT_BOOLEAN)
        hl_buf_append_byte(out, value->integer != 0);
    else if (wrapper == HL_STAT_FLOAT)
        hl_buf_append(out, &(float){(float)value->real}, sizeof(float));
    else if (wrapper == HL_STAT_DOUBLE)
        hl_buf_append(out, &value->real, sizeof value->real);
    else if (wrapper == HL_STAT_BYTES || wrapper == HL_STAT_STRING || wrapper == HL_STAT_DECIMAL)
        hl_avro_append_bytes(out, value->bytes);
    else if (wrapper != HL_STAT_NULL)
        hl_avro_append_long(out, value->integer);
}

static void append_stats(const hl_dialect *dialect, const hl_column_stats *stats, hl_buf *out)
{
    const int64_t counts[] = {stats->value_count, stats->null_count, stats->total_size, stats->total_uncompressed_size};
    append_optional_text(stats->file_name, out);
    append_optional_text(stats->column_name, out);
    append_bound(dialect, &stats->min, out);
    append_bound(dialect, &stats->max, out);
    for (size_t i = 0; i < HL_COUNT(counts); i++)
        if (begin_optional(counts[i] != HL_STAT_NO_COUNT, out))
            hl_avro_append_long(out, counts[i]);
    hl_buf_append_byte(out, stats->is_deleted);
    if (has_later_fields(dialect))
        hl_buf_append_byte(out, stats->is_tight);
    if (dialect->has_typed_stats && begin_optional(stats->type != HL_STAT_TYPE_UNSTATED, out)) {
        hl_avro_append_long(out, stats->type);
        if (begin_optional(stats->type_details.data, out))
            hl_avro_append_bytes(out, stats->type_details);
    }
}

static void append_location(const hl_dialect *dialect, const hl_record_location *location, hl_buf *out)
{
    bool is_plain = location->has_plain_file_id;
    append_optional_text(location->partition, out);
    append_optional_number(is_plain ? -1 : location->uuid_high, out);
    append_optional_number(is_plain ? -1 : location->uuid_low, out);
    append_optional_number(is_plain ? -1 : location->file_index, out);
    append_optional_text(is_plain ? location->file_id : hl_view_of(""), out);
    append_optional_number(location->instant_ms, out);
    hl_avro_append_long(out, is_plain);
    if (has_later_fields(dialect))
        begin_optional(false, out); /* The row's position in its file. */
}

void hl_metadata_encode(const hl_dialect *dialect, const hl_metadata_record *record, hl_buf *out)
{
    for (size_t i = 0; i < HL_META_COUNT; i++)
        begin_optional(false, out);
    hl_avro_append_bytes(out, hl_view_of(""));
    hl_avro_append_long(out, record->type);
    if (begin_optional(record->type == HL_METADATA_PARTITION_LIST || record->type == HL_METADATA_FILE_LIST, out))
        append_files(&record->files, out);
    begin_optional(false, out); /* A bloom filter. */
    if (begin_optional(record->type == HL_METADATA_COLUMN_STATS || record->type == HL_METADATA_PARTITION_STATS, out))
        append_stats(dialect, &record->stats, out);
    if (dialect->has_record_index && begin_optional(record->type == HL_METADATA_RECORD_LOCATION, out))
        append_location(dialect, &record->location, out);
    if (has_later_fields(dialect))
        begin_optional(false, out); /* A secondary index's entry. */
}

/* Whatever the text is, it gives some numbers; printing them again tells whether they stand for it. */
static void parse_file_id(const char *file_id, hl_record_location *out)
{
    uint64_t halves[2] = {0};
    size_t digits = 0;
    const char *at = file_id;
    for (; *at && at < file_id + UUID_LENGTH && digits < 32; at++)
        if (*at != '-') {
            halves[digits / 16] = halves[digits / 16] << 4 | ((*at <= '9' ? *at - '0' : *at - 'a' + 10) & 0xf);
            digits++;
        }
    out->uuid_high = (int64_t)halves[0];
    out->uuid_low = (int64_t)halves[1];
    if (!*at || !hl_parse_int64(hl_view_of(at + 1), &out->file_index) || out->file_index > INT32_MAX)
        out->file_index = -1;
}

hl_record_location hl_record_location_of(const char *partition, const char *file_id, int64_t instant_ms)
{
    hl_record_location location = {hl_view_of(partition), .file_id = hl_view_of(file_id), .instant_ms = instant_ms};
    hl_buf printed = {0};
    parse_file_id(file_id, &location);
    hl_record_location_append_file_id(&location, &printed);
    location.has_plain_file_id = !hl_view_equal(hl_buf_view(&printed), location.file_id);
    hl_buf_free(&printed);
    return location;
}
