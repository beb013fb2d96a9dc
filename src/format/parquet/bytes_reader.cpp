#include "format/parquet/bytes_reader.hpp"

namespace hoodlet
{
namespace
{

/* For `size` from `Piece` to twice that: two moves that overlap, in place of a call. */
template <size_t Piece> void copy_ends(char *to, const uint8_t *from, size_t size)
{
    memcpy(to, from, Piece);
    memcpy(to + size - Piece, from + size - Piece, Piece);
}

void copy_value(char *to, const uint8_t *from, size_t size)
{
    if (size - 8 <= 8)
        copy_ends<8>(to, from, size);
    else if (size - 16 <= 16)
        copy_ends<16>(to, from, size);
    else if (size - 32 <= 32)
        copy_ends<32>(to, from, size);
    else if (size - 4 <= 4)
        copy_ends<4>(to, from, size);
    else if (size)
        memcpy(to, from, size);
}

void append_values(const parquet::ByteArray *values, size_t count, hl_column *out)
{
    size_t end = out->values.size;
    char *bytes = out->values.data;
    auto *offsets = reinterpret_cast<int32_t *>(hl_buf_extend(&out->offsets, count * sizeof(int32_t)));
    for (size_t i = 0; i < count; i++) {
        parquet::ByteArray value = values[i];
        copy_value(bytes + end, value.ptr, value.len);
        end += value.len;
        offsets[i] = static_cast<int32_t>(end);
    }
    out->values.size = end;
    if (!out->null_count)
        out->length += count;
    else
        for (size_t i = 0; i < count; i++)
            hl_column_end_row(out);
}

} // namespace

void BytesReader::read(parquet::ByteArrayReader &reader, size_t rows, hl_column *out)
{
    levels.resize(std::max(levels.size(), rows));
    values.resize(levels.size());
    hl_buf_reserve(&out->offsets, rows * sizeof(int32_t));
    /* Each call stops at the end of a page, and the values point into that page. */
    while (out->length < rows) {
        int64_t value_count = 0;
        int64_t row_count = reader.ReadBatch(static_cast<int64_t>(rows - out->length), levels.data(), nullptr,
                                             values.data(), &value_count);
        bool has_nulls = value_count < row_count;
        if (row_count <= 0 || (has_nulls && (reader.descr()->max_definition_level() == 0 ||
                                             std::count(levels.data(), levels.data() + row_count, 1) != value_count)))
            throw parquet::ParquetException("column ", reader.descr()->name(), " ends too soon");
        size_t size = 0;
        for (int64_t i = 0; i < value_count; i++)
            size += values[i].len;
        if (out->values.size + size > INT32_MAX)
            throw parquet::ParquetException("column ", reader.descr()->name(), " has 2 GiB in ", rows, " rows");
        /* The next page is likely to be like this one, unless a few rows are all that has been seen. */
        bool foretells = !out->length && static_cast<size_t>(row_count) >= rows / 16;
        hl_buf_reserve(&out->values,
                       foretells ? std::max(size, std::min(size * rows / row_count, HL_BATCH_BYTES)) : size);

        if (!has_nulls) {
            append_values(values.data(), value_count, out);
            continue;
        }
        const parquet::ByteArray *next = values.data();
        for (int64_t row = 0; row < row_count; row++) {
            if (levels[row] == 1)
                append_values(next++, 1, out);
            else
                hl_column_append_null(out);
        }
    }
}

} // namespace hoodlet
