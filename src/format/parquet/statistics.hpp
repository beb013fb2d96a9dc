#ifndef HL_FORMAT_PARQUET_STATISTICS_HPP
#define HL_FORMAT_PARQUET_STATISTICS_HPP

#include <parquet/metadata.h>

#include "format/parquet_summary.h"

namespace hoodlet
{

/* Whether the footer leaves it open that a row of the group meets `predicate`. `leaf` is read as `field`. */
bool chunk_may_match(const parquet::FileMetaData &file, int group, int leaf, const hl_field &field,
                     const hl_predicate &predicate);

/* As hl_parquet_reader_summarize. */
bool summarize(const parquet::FileMetaData &file, const char *name, const hl_field &field, hl_summary *out) noexcept;

} // namespace hoodlet

#endif
