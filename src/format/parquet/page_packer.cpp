#include "format/parquet/page_packer.hpp"

#include <utility>

#include "format/parquet/bridge.hpp"

using parquet::Compression;

namespace hoodlet
{

PagePacker::PagePacker(Compression::type type, const arrow::util::CodecOptions &options)
    : codec_type(type), codec(type == Compression::ZSTD ? nullptr : take(arrow::util::Codec::Create(type, options)))
{
}

PagePacker::~PagePacker()
{
    hl_vec_free(&chunk_scratch.rows);
    hl_buf_free(&chunk_scratch.values);
    hl_buf_free(&page_scratch);
    hl_buf_free(&compressed);
    hl_zstd_free(&zstd);
}

void PagePacker::compress_by_arrow(hl_view page)
{
    size_t block = codec_type == Compression::LZ4_HADOOP ? lz4_block_bytes : page.size;
    for (size_t start = 0; start < page.size; start += block) {
        const auto *from = reinterpret_cast<const uint8_t *>(page.data + start);
        auto size = static_cast<int64_t>(HL_MIN(block, page.size - start));
        int64_t room = codec->MaxCompressedLen(size, from);
        auto *to = reinterpret_cast<uint8_t *>(hl_buf_reserve(&compressed, room));
        compressed.size += take(codec->Compress(size, from, room, to));
    }
}

PackedPage PagePacker::pack(hl_chunk *chunk, hl_zstd_habit *of_values, hl_zstd_habit *of_indices)
{
    size_t levels = hl_chunk_page_levels(chunk);
    hl_page page = hl_chunk_end_page(chunk, &page_scratch);
    if (codec_type == Compression::UNCOMPRESSED)
        hl_buf_append_view(&compressed, page.bytes);
    else if (codec_type == Compression::ZSTD)
        hl_zstd_page(&zstd, chunk->is_plain ? of_values : of_indices, &page, &compressed);
    else
        compress_by_arrow(page.bytes);
    return take_compressed(*chunk, page, levels);
}

PackedPage PagePacker::pack_openly(hl_chunk *chunk)
{
    size_t levels = hl_chunk_page_levels(chunk);
    hl_page page = hl_chunk_end_page(chunk, &page_scratch);
    hl_zstd_page_openly(&zstd, &page, &compressed);
    return take_compressed(*chunk, page, levels);
}

bool PagePacker::holds(const PackedPage &packed, hl_chunk *chunk)
{
    hl_view page = hl_chunk_end_page(chunk, &page_scratch).bytes;
    char *unpacked = hl_buf_reserve(&compressed, page.size);
    return ZSTD_decompress(unpacked, page.size, packed.bytes.get(), packed.size) == page.size &&
           memcmp(unpacked, page.data, page.size) == 0;
}

/* Giving back the spare room is cheaper than a copy. */
PackedPage PagePacker::take_compressed(const hl_chunk &chunk, const hl_page &page, size_t levels)
{
    hl_buf packed = std::exchange(compressed, {});
    return {{static_cast<char *>(hl_realloc(packed.data, packed.size, 1)), free},
            packed.size,
            page.bytes.size,
            levels,
            chunk.is_plain ? parquet::Encoding::PLAIN : parquet::Encoding::PLAIN_DICTIONARY};
}

} // namespace hoodlet
