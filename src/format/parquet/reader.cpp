/* A Parquet file's footer and schema, through libparquet. */

#include <arrow/c/bridge.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/statistics.h>

#include "format/parquet/bridge.hpp"
#include "format/parquet/group_reader.hpp"
#include "format/parquet/read_pool.hpp"
#include "format/parquet/source.hpp"
#include "format/parquet/statistics.hpp"

extern "C" {
#include "columns/convert.h"
}

using hoodlet::check;
using hoodlet::take;
using parquet::arrow::SchemaField;

namespace
{

/* Enough for a page's header. What is read past it is copied twice, and remote storage reads ahead by itself. */
constexpr int64_t read_ahead_bytes = 16 * HL_KIB;

/* A longer list takes long to look for, and is likely to be found. */
constexpr size_t max_searched_values = 8;

/* Arrow takes an enum for binary and INT96 for local time; Spark, which wrote them, does not. */
void label_as_spark(const SchemaField &stored, const parquet::SchemaDescriptor &schema, hl_field *field)
{
    for (size_t i = 0; i < field->child_count && i < stored.children.size(); i++)
        label_as_spark(stored.children[i], schema, &field->children[i]);
    if (!stored.is_leaf())
        return;
    const parquet::ColumnDescriptor &column = *schema.Column(stored.column_index);
    if (column.logical_type()->is_enum() && field->type == HL_TYPE_BINARY)
        field->type = HL_TYPE_STRING;
    if (column.physical_type() == parquet::Type::INT96 && field->type == HL_TYPE_TIMESTAMP_NTZ)
        field->type = HL_TYPE_TIMESTAMP;
}

hl_status import_field(const SchemaField &stored, const parquet::SchemaDescriptor &schema, hl_field *out, hl_error *err)
{
    ArrowSchema exported;
    check(arrow::ExportField(*stored.field, &exported));
    hl_status status = hl_field_import(&exported, out, err);
    exported.release(&exported);
    if (status == HL_OK)
        label_as_spark(stored, schema, out);
    return status;
}

/* Gives the columns the types that label_as_spark gave their fields. */
void relabel(const hl_field &field, hl_column *column)
{
    column->type = field.type;
    for (size_t i = 0; i < field.child_count; i++)
        relabel(field.children[i], &column->children[i]);
}

} // namespace

struct hl_parquet_reader {
    hl_input *input = nullptr;
    std::shared_ptr<hoodlet::Source> source;
    std::shared_ptr<parquet::FileMetaData> metadata;
    std::unique_ptr<parquet::arrow::FileReader> file;
    std::vector<size_t> group_rows;
    std::unordered_map<std::string_view, const SchemaField *> stored_fields;
    hl_field schema = hl_schema_make(); /* Without the columns that cannot be read. */
    std::unique_ptr<hoodlet::GroupReader> started;
    const hl_field *wanted = nullptr;

    hl_parquet_reader() = default;
    hl_parquet_reader(const hl_parquet_reader &) = delete;
    hl_parquet_reader &operator=(const hl_parquet_reader &) = delete;

    ~hl_parquet_reader()
    {
        hl_field_free(&schema);
    }

    void open_file()
    {
        metadata = parquet::ParquetFileReader::Open(source, parquet::ReaderProperties(arrow::system_memory_pool()))
                       ->metadata();
        arrow::MemoryPool *pool = hoodlet::pool_for_reading(*metadata);
        parquet::ReaderProperties properties(pool);
        properties.set_page_checksum_verification(true);
        properties.enable_buffered_stream();
        properties.set_buffer_size(read_ahead_bytes);

        parquet::ArrowReaderProperties arrow_properties(/*use_threads=*/false);
        arrow_properties.set_pre_buffer(false);
        arrow_properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
        file = take(parquet::arrow::FileReader::Make(
            pool, parquet::ParquetFileReader::Open(source, properties, metadata), arrow_properties));
    }

    void count_rows()
    {
        int64_t rows_left = metadata->num_rows();
        for (int group = 0; group < metadata->num_row_groups() && rows_left >= 0; group++) {
            int64_t rows = metadata->RowGroup(group)->num_rows();
            rows_left = rows < 0 ? -1 : rows_left - rows;
            group_rows.push_back(rows);
        }
        if (rows_left != 0)
            throw parquet::ParquetException("its row counts do not add up");
    }

    void import_schema()
    {
        for (const SchemaField &stored : file->manifest().schema_fields) {
            hl_field field{};
            hl_error reported_if_wanted;
            if (stored_fields.emplace(stored.field->name(), &stored).second &&
                import_field(stored, *metadata->schema(), &field, &reported_if_wanted) == HL_OK)
                hl_field_add(&schema, field);
        }
    }

    /* NULL if every row has null for it. */
    const SchemaField *find_stored(const char *name) const
    {
        auto found = stored_fields.find(name);
        bool has_values = found != stored_fields.end() && found->second->field->type()->id() != arrow::Type::NA;
        return has_values ? found->second : nullptr;
    }

    bool may_match(int group, const hl_predicate &predicate) const
    {
        const SchemaField *stored = find_stored(predicate.column);
        if (!stored)
            return predicate.comparison == HL_IS_NULL;
        const hl_field *field = hl_field_child(&schema, predicate.column);
        return !field || !stored->is_leaf() ||
               hoodlet::chunk_may_match(*metadata, group, stored->column_index, *field, predicate);
    }

    /* Statistics say nothing of scattered keys. Reading one column is cheap beside reading all, and for a common value
     * it ends at the second batch. */
    void search(int group, const hl_predicate &predicate, hl_row_span *span) const
    {
        const SchemaField *stored = find_stored(predicate.column);
        const hl_field *field = hl_field_child(&schema, predicate.column);
        if (predicate.comparison != HL_EQUAL || predicate.value_count > max_searched_values || !stored || !field ||
            !stored->is_leaf())
            return;
        hoodlet::GroupReader rows(*file, input, group);
        rows.narrow(span->first, span->end);
        rows.add_column(*stored, hl_field_copy(field));
        hl_row_span found{};
        for (size_t at = span->first; at < span->end;) {
            hl_batch batch{};
            std::unique_ptr<hl_batch, decltype(&hl_column_free)> owner(&batch, hl_column_free);
            hl_error reported_when_read;
            if (rows.next(&batch, &reported_when_read) != HL_OK)
                return;
            if (hl_predicate_may_equal_any(&predicate, batch.children, field))
                found = found.end ? hl_row_span{found.first, span->end} : hl_row_span{at, at + batch.length};
            at = std::max(at + batch.length, found.end);
        }
        *span = found;
    }

    hl_status start(int group, hl_row_span span, hl_error *err)
    {
        started.reset();
        auto rows = std::make_unique<hoodlet::GroupReader>(*file, input, group);
        rows->narrow(span.first, span.end);
        for (size_t i = 0; i < wanted->child_count; i++) {
            const SchemaField *stored = find_stored(wanted->children[i].name);
            if (!stored)
                continue;
            hl_field field{};
            hl_status status = import_field(*stored, *metadata->schema(), &field, err);
            if (status != HL_OK)
                return status;
            rows->add_column(*stored, field);
        }
        started = std::move(rows);
        return HL_OK;
    }

    hl_status next(hl_batch *out, hl_error *err) const
    {
        hl_status status = started->next(out, err);
        if (status != HL_OK)
            return status;
        relabel(started->schema(), out);
        return hl_column_convert(out, &started->schema(), wanted, err);
    }

    template <typename Work> hl_status attempt(hl_error *err, Work work) const
    {
        source->error.status = HL_OK;
        hl_status status = hoodlet::guard(source->error, HL_CORRUPT, err, work);
        if (status != HL_OK && source->error.status == HL_OK)
            hl_error_add_context(err, "%s", input->location);
        return status;
    }
};

hl_status hl_parquet_reader_open(hl_input *input, hl_parquet_reader **out, hl_error *err)
{
    auto reader = std::make_unique<hl_parquet_reader>();
    reader->input = input;
    reader->source = std::make_shared<hoodlet::Source>(input);
    hl_status status = reader->attempt(err, [&] {
        reader->open_file();
        reader->count_rows();
        reader->import_schema();
        return HL_OK;
    });
    *out = status == HL_OK ? reader.release() : nullptr;
    return status;
}

const hl_field *hl_parquet_reader_schema(const hl_parquet_reader *reader)
{
    return &reader->schema;
}

hl_view hl_parquet_reader_footer(const hl_parquet_reader *reader, const char *key)
{
    const auto &keys = reader->metadata->key_value_metadata();
    int index = keys ? keys->FindKey(key) : -1;
    if (index < 0)
        return hl_view_at(nullptr, 0);
    return hl_view_at(keys->value(index).data(), keys->value(index).size());
}

size_t hl_parquet_reader_rows(const hl_parquet_reader *reader)
{
    return static_cast<size_t>(reader->metadata->num_rows());
}

size_t hl_parquet_reader_groups(const hl_parquet_reader *reader)
{
    return reader->group_rows.size();
}

size_t hl_parquet_reader_group_rows(const hl_parquet_reader *reader, size_t group)
{
    HL_ASSERT(group < reader->group_rows.size());
    return reader->group_rows[group];
}

hl_row_span hl_parquet_reader_find(const hl_parquet_reader *reader, size_t group, const hl_predicate *predicates,
                                   size_t count)
{
    hl_row_span span{0, hl_parquet_reader_group_rows(reader, group)};
    try {
        for (size_t i = 0; i < count; i++)
            if (!reader->may_match(static_cast<int>(group), predicates[i]))
                return {};
        for (size_t i = 0; i < count && span.end; i++)
            reader->search(static_cast<int>(group), predicates[i], &span);
        return span;
    } catch (const std::exception &) {
        return {0, hl_parquet_reader_group_rows(reader, group)}; /* Reading the group will report the damage. */
    }
}

bool hl_parquet_reader_text_bounds(const hl_parquet_reader *reader, size_t group, const char *column, hl_buf *min,
                                   hl_buf *max)
{
    try {
        const SchemaField *stored = reader->find_stored(column);
        if (!stored || stored->field->type()->id() != arrow::Type::STRING)
            return false;
        auto chunks = reader->metadata->RowGroup(static_cast<int>(group));
        auto chunk = chunks->ColumnChunk(stored->column_index);
        auto statistics = chunk->is_stats_set() ? chunk->encoded_statistics() : nullptr;
        if (!statistics || !statistics->has_min || !statistics->has_max)
            return false;
        hl_buf_append(min, statistics->min().data(), statistics->min().size());
        hl_buf_append(max, statistics->max().data(), statistics->max().size());
        return true;
    } catch (const std::exception &) {
        return false; /* Reading the group will report the damage. */
    }
}

bool hl_parquet_reader_summarize(const hl_parquet_reader *reader, const char *name, const hl_field *field,
                                 hl_summary *out)
{
    return hoodlet::summarize(*reader->metadata, name, *field, out);
}

hl_status hl_parquet_reader_start(hl_parquet_reader *reader, size_t group, const hl_field *wanted, hl_error *err)
{
    return hl_parquet_reader_start_span(reader, group, {0, hl_parquet_reader_group_rows(reader, group)}, wanted, err);
}

hl_status hl_parquet_reader_start_span(hl_parquet_reader *reader, size_t group, hl_row_span span,
                                       const hl_field *wanted, hl_error *err)
{
    HL_ASSERT(group < reader->group_rows.size());
    reader->wanted = wanted;
    return reader->attempt(err, [&] { return reader->start(static_cast<int>(group), span, err); });
}

hl_status hl_parquet_reader_next(hl_parquet_reader *reader, hl_batch *out, hl_error *err)
{
    HL_ASSERT(reader->started);
    hl_column_free(out);
    hl_status status = reader->attempt(err, [&] { return reader->next(out, err); });
    if (status != HL_OK)
        hl_column_free(out);
    return status;
}

void hl_parquet_reader_free(hl_parquet_reader *reader)
{
    delete reader;
}
