#include "format/parquet/group_reader.hpp"

#include <arrow/c/bridge.h>

#include "format/parquet/bridge.hpp"

namespace hoodlet
{
namespace
{

/* The footer does not say how large a dictionary's values grow when they are repeated, so a few rows must show it. */
constexpr size_t first_batch_rows = 128;

size_t rows_in_batch(size_t bytes, size_t rows)
{
    return std::clamp<size_t>(HL_BATCH_BYTES / (bytes / HL_MAX(rows, 1) + 1), 1, HL_BATCH_ROWS);
}

} // namespace

GroupReader::GroupReader(parquet::arrow::FileReader &from, hl_input *bytes, int group_index)
    : file(from), input(bytes), group(group_index), chunks(from.parquet_reader()->RowGroup(group_index)),
      group_rows(chunks->metadata()->num_rows()), rows_left(group_rows)
{
}

GroupReader::~GroupReader()
{
    if (arrow_schema.release)
        arrow_schema.release(&arrow_schema);
    hl_field_free(&fields);
}

void GroupReader::add_leaves(const parquet::arrow::SchemaField &stored, bool is_for_arrow)
{
    for (const parquet::arrow::SchemaField &child : stored.children)
        add_leaves(child, is_for_arrow);
    if (!stored.is_leaf())
        return;
    auto chunk = chunks->metadata()->ColumnChunk(stored.column_index);
    bool starts_with_dictionary = chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0;
    chunk_ranges.push_back(
        {static_cast<uint64_t>(starts_with_dictionary ? chunk->dictionary_page_offset() : chunk->data_page_offset()),
         static_cast<uint64_t>(chunk->total_compressed_size())});
    stored_bytes += static_cast<size_t>(chunk->total_uncompressed_size());
    if (chunk->type() == parquet::Type::BYTE_ARRAY || static_cast<size_t>(chunk->num_values()) > group_rows)
        next_rows = first_batch_rows;
    if (is_for_arrow)
        arrow_leaves.push_back(stored.column_index);
}

void GroupReader::add_column(const parquet::arrow::SchemaField &stored, hl_field field)
{
    hl_field_add(&fields, field);
    bool is_bytes =
        hl_type_is_bytes(field.type) && stored.is_leaf() &&
        chunks->metadata()->schema()->Column(stored.column_index)->physical_type() == parquet::Type::BYTE_ARRAY;
    add_leaves(stored, !is_bytes);
    bytes_columns.push_back(
        is_bytes ? std::static_pointer_cast<parquet::ByteArrayReader>(chunks->Column(stored.column_index)) : nullptr);
}

/* Moves them into their places among the children of `out`. */
hl_status GroupReader::read_arrow_columns(hl_batch *out, hl_error *err)
{
    if (!arrow_batches) {
        arrow_batches = take(file.GetRecordBatchReader({group}, arrow_leaves));
        check(arrow::ExportSchema(*arrow_batches->schema(), &arrow_schema));
    }
    file.set_batch_size(static_cast<int64_t>(out->length));
    std::shared_ptr<arrow::RecordBatch> batch = take(arrow_batches->Next());
    if (!batch || static_cast<size_t>(batch->num_rows()) != out->length ||
        batch->num_columns() != std::count(bytes_columns.begin(), bytes_columns.end(), nullptr))
        throw parquet::ParquetException("a row group does not hold what the footer says");
    check(batch->Validate());
    ArrowArray array;
    check(arrow::ExportRecordBatch(*batch, &array));
    hl_batch decoded;
    hl_status status = hl_column_import(&array, &arrow_schema, &decoded, err);
    for (size_t to = 0, from = 0; from < decoded.child_count; to++)
        if (!bytes_columns[to])
            std::swap(out->children[to], decoded.children[from++]);
    hl_column_free(&decoded);
    return status;
}

hl_status GroupReader::next(hl_batch *out, hl_error *err)
{
    *out = hl_column_make(&fields);
    out->length = std::min({rows_left, next_rows, rows_in_batch(stored_bytes, group_rows)});
    if (!out->length)
        return HL_OK;
    if (!chunk_ranges.empty())
        hl_input_expect(input, chunk_ranges.data(), chunk_ranges.size());
    chunk_ranges.clear();
    hl_status status = arrow_leaves.empty() ? HL_OK : read_arrow_columns(out, err);
    for (size_t i = 0; status == HL_OK && i < bytes_columns.size(); i++)
        if (bytes_columns[i])
            bytes_reader.read(*bytes_columns[i], out->length, &out->children[i]);
    rows_left -= out->length;
    next_rows = rows_in_batch(hl_column_bytes(out), out->length);
    return status;
}

} // namespace hoodlet
