#include "format/parquet/group_reader.hpp"

#include <arrow/c/bridge.h>

#include "format/parquet/bridge.hpp"
#include "format/parquet/read_pool.hpp"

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

void GroupReader::narrow(size_t first, size_t end)
{
    HL_ASSERT(first <= end && end <= group_rows);
    first_row = first;
    rows_left = end - first;
}

/* Pages that end before the first row are passed over without being decompressed. */
std::shared_ptr<parquet::ByteArrayReader> GroupReader::open_bytes_column(int leaf)
{
    size_t *to_skip = &rows_to_skip.emplace_back(first_row);
    std::unique_ptr<parquet::PageReader> pages = chunks->GetColumnPageReader(leaf);
    if (first_row)
        pages->set_data_page_filter([to_skip, has_arrived = false](const parquet::DataPageStats &page) mutable {
            has_arrived = has_arrived || static_cast<size_t>(page.num_values) > *to_skip;
            *to_skip -= has_arrived ? 0 : page.num_values;
            return !has_arrived;
        });
    return std::static_pointer_cast<parquet::ByteArrayReader>(
        parquet::ColumnReader::Make(chunks->metadata()->schema()->Column(leaf), std::move(pages),
                                    pool_for_reading(*file.parquet_reader()->metadata())));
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
    bytes_columns.push_back(is_bytes ? open_bytes_column(stored.column_index) : nullptr);
}

std::shared_ptr<arrow::RecordBatch> GroupReader::next_arrow_batch(size_t rows)
{
    if (!arrow_batches) {
        arrow_batches = take(file.GetRecordBatchReader({group}, arrow_leaves));
        check(arrow::ExportSchema(*arrow_batches->schema(), &arrow_schema));
    }
    file.set_batch_size(static_cast<int64_t>(rows));
    std::shared_ptr<arrow::RecordBatch> batch = take(arrow_batches->Next());
    if (!batch || static_cast<size_t>(batch->num_rows()) != rows ||
        batch->num_columns() != std::count(bytes_columns.begin(), bytes_columns.end(), nullptr))
        throw parquet::ParquetException("a row group does not hold what the footer says");
    return batch;
}

void GroupReader::skip_to_first_row()
{
    auto to_skip = rows_to_skip.begin();
    for (const auto &column : bytes_columns) {
        if (!column)
            continue;
        column->HasNext(); /* Reads on to the page that holds the row. */
        auto rows = static_cast<int64_t>(*to_skip++);
        if (column->Skip(rows) != rows)
            throw parquet::ParquetException("column ", column->descr()->name(), " ends too soon");
    }
    for (size_t rows; first_row && !arrow_leaves.empty(); first_row -= rows) {
        rows = std::min(first_row, rows_in_batch(stored_bytes, group_rows));
        next_arrow_batch(rows);
    }
    first_row = 0;
}

/* Moves them into their places among the children of `out`. */
hl_status GroupReader::read_arrow_columns(hl_batch *out, hl_error *err)
{
    std::shared_ptr<arrow::RecordBatch> batch = next_arrow_batch(out->length);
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
    if (first_row)
        skip_to_first_row();
    hl_status status = arrow_leaves.empty() ? HL_OK : read_arrow_columns(out, err);
    for (size_t i = 0; status == HL_OK && i < bytes_columns.size(); i++)
        if (bytes_columns[i])
            bytes_reader.read(*bytes_columns[i], out->length, &out->children[i]);
    rows_left -= out->length;
    next_rows = rows_in_batch(hl_column_bytes(out), out->length);
    return status;
}

} // namespace hoodlet
