#ifndef HL_FORMAT_PARQUET_GROUP_READER_HPP
#define HL_FORMAT_PARQUET_GROUP_READER_HPP

#include <deque>

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include "format/parquet/bytes_reader.hpp"

extern "C" {
#include "columns/arrow.h"
}

namespace hoodlet
{

/* Some top-level columns of one row group, batch by batch. It throws on damage. */
class GroupReader
{
  public:
    /* Borrows `from`, and `bytes`, which it reads. */
    GroupReader(parquet::arrow::FileReader &from, hl_input *bytes, int group_index);
    ~GroupReader();
    GroupReader(const GroupReader &) = delete;
    GroupReader &operator=(const GroupReader &) = delete;

    /* Before the first column: only the rows from `first` to before `end` are wanted. */
    void narrow(size_t first, size_t end);

    /* Before the first batch. Takes `field`, which is what `stored` is read as. */
    void add_column(const parquet::arrow::SchemaField &stored, hl_field field);

    const hl_field &schema() const
    {
        return fields;
    }

    /* `out` is zeroed, and the caller frees it whatever happens. It gets no rows at the group's end. */
    hl_status next(hl_batch *out, hl_error *err);

  private:
    parquet::arrow::FileReader &file;
    hl_input *input;
    std::vector<hl_range> chunk_ranges; /* Until the first batch. */
    int group;
    std::shared_ptr<parquet::RowGroupReader> chunks;
    hl_field fields = hl_schema_make();

    /* One for each field; empty for those that Arrow's reader decodes, into arrays that become columns uncopied. */
    std::vector<std::shared_ptr<parquet::ByteArrayReader>> bytes_columns;
    std::deque<size_t> rows_to_skip; /* For each of those that are not empty. */
    BytesReader bytes_reader;
    std::vector<int> arrow_leaves;
    std::unique_ptr<arrow::RecordBatchReader> arrow_batches;
    ArrowSchema arrow_schema{};

    size_t group_rows;
    size_t rows_left;
    size_t first_row = 0; /* Until the first batch. */
    size_t stored_bytes = 0;
    size_t next_rows = HL_BATCH_ROWS;

    std::shared_ptr<parquet::ByteArrayReader> open_bytes_column(int leaf);
    std::shared_ptr<arrow::RecordBatch> next_arrow_batch(size_t rows);
    void add_leaves(const parquet::arrow::SchemaField &stored, bool is_for_arrow);
    void skip_to_first_row();
    hl_status read_arrow_columns(hl_batch *out, hl_error *err);
};

} // namespace hoodlet

#endif
