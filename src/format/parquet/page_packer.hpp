#ifndef HL_FORMAT_PARQUET_PAGE_PACKER_HPP
#define HL_FORMAT_PARQUET_PAGE_PACKER_HPP

/* Ends a chunk's pages and compresses them. */

#include <arrow/util/compression.h>
#include <parquet/types.h>

extern "C" {
#include "format/parquet/chunk.h"
#include "format/parquet/zstd_page.h"
}

namespace hoodlet
{

/* Hadoop's LZ4 decompressor fails on a block of more than 256 KiB. */
constexpr size_t lz4_block_bytes = 128 * HL_KIB;

struct PackedPage {
    std::unique_ptr<char, decltype(&free)> bytes;
    size_t size;
    size_t raw_size;
    size_t levels;
    parquet::Encoding::type encoding;
};

/* The memory that one thread needs for any column of a file. */
class PagePacker
{
  public:
    hl_chunk_scratch chunk_scratch{};

    PagePacker(parquet::Compression::type type, const arrow::util::CodecOptions &options);
    PagePacker(const PagePacker &) = delete;
    PagePacker &operator=(const PagePacker &) = delete;
    ~PagePacker();

    /* The open page, which is not empty. */
    PackedPage pack(hl_chunk *chunk, hl_zstd_habit *of_values, hl_zstd_habit *of_indices);

    bool is_zstd() const
    {
        return codec_type == parquet::Compression::ZSTD;
    }

    /* These two are for zstd alone. The first packs as hl_zstd_page_openly does. */
    PackedPage pack_openly(hl_chunk *chunk);

    /* Whether `packed` unpacks to the open page, which this ends. */
    bool holds(const PackedPage &packed, hl_chunk *chunk);

  private:
    parquet::Compression::type codec_type;
    std::unique_ptr<arrow::util::Codec> codec; /* For all but zstd. */
    hl_zstd zstd{};
    hl_buf page_scratch{};
    hl_buf compressed{};

    void compress_by_arrow(hl_view page);
    PackedPage take_compressed(const hl_chunk &chunk, const hl_page &page, size_t levels);
};

} // namespace hoodlet

#endif
