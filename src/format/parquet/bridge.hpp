#ifndef HL_FORMAT_PARQUET_BRIDGE_HPP
#define HL_FORMAT_PARQUET_BRIDGE_HPP

/* Errors on their way between C and libparquet. */

#include <arrow/result.h>
#include <parquet/exception.h>

#include "format/parquet.h"

namespace hoodlet
{

/* The start of a footer's `created_by`. Java trusts the statistics of any writer that names itself in this form. */
constexpr const char *created_by_prefix = "hoodlet version ";

inline void check(const arrow::Status &status)
{
    PARQUET_THROW_NOT_OK(status);
}

template <typename Value> Value take(arrow::Result<Value> result)
{
    check(result.status());
    return result.MoveValueUnsafe();
}

/* Runs `work`, and lets no exception out. libparquet keeps only the text of a stream's failure, so the stream leaves
 * the whole of it in `storage_error`; any other failure is reported as `otherwise`. */
template <typename Work>
hl_status guard(const hl_error &storage_error, hl_status otherwise, hl_error *err, Work work) noexcept
{
    try {
        return work();
    } catch (const std::exception &exception) {
        if (storage_error.status == HL_OK)
            return hl_fail(err, otherwise, "%s%s", otherwise == HL_CORRUPT ? "damaged Parquet file: " : "",
                           exception.what());
        *err = storage_error;
        return err->status;
    }
}

} // namespace hoodlet

#endif
