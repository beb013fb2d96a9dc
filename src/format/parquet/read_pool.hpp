#ifndef HL_FORMAT_PARQUET_READ_POOL_HPP
#define HL_FORMAT_PARQUET_READ_POOL_HPP

#include <arrow/memory_pool.h>
#include <parquet/metadata.h>

namespace hoodlet
{

/* No checksum covers a page's header, and libparquet allocates whatever size it names. So this refuses a very large
 * buffer, unless the footer too speaks of so much. It lasts as long as the process. */
arrow::MemoryPool *pool_for_reading(const parquet::FileMetaData &footer);

} // namespace hoodlet

#endif
