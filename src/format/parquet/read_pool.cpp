#include "format/parquet/read_pool.hpp"

namespace hoodlet
{
namespace
{

constexpr int64_t largest_buffer = int64_t{256} << 20;

class CappedPool final : public arrow::ProxyMemoryPool
{
  public:
    CappedPool() : ProxyMemoryPool(arrow::system_memory_pool())
    {
    }

    arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t **out) override
    {
        return size > largest_buffer ? refuse(size) : ProxyMemoryPool::Allocate(size, alignment, out);
    }

    arrow::Status Reallocate(int64_t old_size, int64_t size, int64_t alignment, uint8_t **memory) override
    {
        return size > largest_buffer ? refuse(size) : ProxyMemoryPool::Reallocate(old_size, size, alignment, memory);
    }

  private:
    static arrow::Status refuse(int64_t size)
    {
        return arrow::Status::Invalid("a page claims ", size, " bytes, which the footer does not bear out");
    }
};

} // namespace

arrow::MemoryPool *pool_for_reading(const parquet::FileMetaData &footer)
{
    static auto *capped = new CappedPool;
    for (int group = 0; group < footer.num_row_groups(); group++)
        if (footer.RowGroup(group)->total_byte_size() > largest_buffer / 2)
            return arrow::system_memory_pool();
    return capped;
}

} // namespace hoodlet
