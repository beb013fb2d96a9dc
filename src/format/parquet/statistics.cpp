#include "format/parquet/statistics.hpp"

#include <cmath>

#include <parquet/schema.h>
#include <parquet/statistics.h>

#include "format/parquet/bridge.hpp"

namespace hoodlet
{
namespace
{

template <typename Stored, typename Wide> bool load(const std::string &bytes, Wide *out)
{
    Stored value;
    if (bytes.size() != sizeof value)
        return false;
    memcpy(&value, bytes.data(), sizeof value);
    *out = value;
    return true;
}

bool load_big_endian(const std::string &bytes, hl_int128 *out)
{
    if (bytes.empty() || bytes.size() > sizeof *out)
        return false;
    *out = bytes[0] & 0x80 ? -1 : 0;
    for (char byte : bytes)
        *out = *out * 256 + static_cast<uint8_t>(byte);
    return true;
}

bool to_micros(const parquet::LogicalType &logical, hl_int128 *value)
{
    if (!logical.is_timestamp())
        return true;
    auto unit = static_cast<const parquet::TimestampLogicalType &>(logical).time_unit();
    if (unit == parquet::LogicalType::TimeUnit::MILLIS)
        *value *= 1000;
    return unit != parquet::LogicalType::TimeUnit::NANOS;
}

bool load_value(const std::string &bytes, const parquet::ColumnDescriptor &column, hl_scalar *out)
{
    bool is_signed = column.sort_order() == parquet::SortOrder::SIGNED;
    switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
        return load<uint8_t>(bytes, &out->integer);
    case parquet::Type::INT32:
        return is_signed && load<int32_t>(bytes, &out->integer);
    case parquet::Type::INT64:
        return is_signed && load<int64_t>(bytes, &out->integer) && to_micros(*column.logical_type(), &out->integer);
    case parquet::Type::FLOAT:
        return load<float>(bytes, &out->real);
    case parquet::Type::DOUBLE:
        return load<double>(bytes, &out->real);
    default:
        out->bytes = hl_view_at(bytes.data(), bytes.size());
        return out->type == HL_TYPE_DECIMAL ? load_big_endian(bytes, &out->integer) : hl_type_is_bytes(out->type);
    }
}

bool summarize_chunk(const parquet::ColumnChunkMetaData &chunk, const parquet::ColumnDescriptor &column,
                     const hl_field &field, hl_summary *out)
{
    auto statistics = chunk.is_stats_set() ? chunk.encoded_statistics() : nullptr;
    if (!statistics || !statistics->has_null_count)
        return false;
    out->row_count += chunk.num_values();
    out->null_count += statistics->null_count;
    out->stored_bytes += chunk.total_compressed_size();
    out->plain_bytes += chunk.total_uncompressed_size();
    if (statistics->null_count == chunk.num_values())
        return true;
    hl_scalar min{};
    min.type = field.type;
    min.scale = field.scale;
    hl_scalar max = min;
    if (!statistics->has_min || !statistics->has_max || !load_value(statistics->min(), column, &min) ||
        !load_value(statistics->max(), column, &max) || std::isnan(min.real) || std::isnan(max.real))
        return false;
    hl_summary_widen(out, &min, &max);
    return true;
}

} // namespace

bool chunk_may_match(const parquet::FileMetaData &file, int group, int leaf, const hl_field &field,
                     const hl_predicate &predicate)
{
    auto group_metadata = file.RowGroup(group);
    auto chunk = group_metadata->ColumnChunk(leaf);
    /* libparquet withholds statistics from writers that are known to have got them wrong. */
    auto statistics = chunk->is_stats_set() ? chunk->encoded_statistics() : nullptr;
    if (!statistics)
        return true;
    /* Other writers leave NaN, the greatest value, out of the maximum without saying so. */
    bool may_hide_nan = (field.type == HL_TYPE_FLOAT || field.type == HL_TYPE_DOUBLE) &&
                        !file.created_by().starts_with(created_by_prefix);
    const parquet::ColumnDescriptor &column = *file.schema()->Column(leaf);
    hl_value_range range{};
    range.min.type = range.max.type = field.type;
    range.min.scale = range.max.scale = field.scale;
    range.min.is_null = !statistics->has_min || !load_value(statistics->min(), column, &range.min);
    range.max.is_null = !statistics->has_max || may_hide_nan || !load_value(statistics->max(), column, &range.max);
    range.may_have_nulls = !statistics->has_null_count || statistics->null_count != 0;
    range.may_have_values = !statistics->has_null_count || statistics->null_count != chunk->num_values();
    return hl_predicate_may_match(&predicate, &range);
}

bool summarize(const parquet::FileMetaData &file, const char *name, const hl_field &field, hl_summary *out) noexcept
{
    try {
        int leaf = file.schema()->ColumnIndex(name);
        bool is_whole = leaf >= 0;
        for (int group = 0; is_whole && group < file.num_row_groups(); group++)
            is_whole =
                summarize_chunk(*file.RowGroup(group)->ColumnChunk(leaf), *file.schema()->Column(leaf), field, out);
        return is_whole;
    } catch (const std::exception &) {
        return false; /* Reading the column will report the damage. */
    }
}

} // namespace hoodlet
