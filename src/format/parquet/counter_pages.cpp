#include "format/parquet/counter_pages.hpp"

#include <numeric>

extern "C" {
#include "columns/counter.h"
}

namespace hoodlet
{
namespace
{

/* A page is within one block of zstd, so no repeat is cut at a block's end. */
constexpr size_t page_rows = 2048;
/* Their stencils take about a megabyte and a half. */
constexpr size_t most_stencilled_rows = size_t{1} << 20;

/* A chunk whose open page holds some of the numbers. */
struct Numbers {
    hl_chunk chunk;

    Numbers(const hl_leaf *leaf, const std::string &prefix, size_t first, size_t count)
        : chunk(hl_chunk_make(leaf, 0, 0))
    {
        hl_column column = hl_counter_column(hl_view_at(prefix.data(), prefix.size()), first, count);
        hl_chunk_add_distinct(&chunk, &column);
        hl_column_free(&column);
    }

    Numbers(const Numbers &) = delete;
    Numbers &operator=(const Numbers &) = delete;

    ~Numbers()
    {
        hl_chunk_free(&chunk);
    }
};

std::string text_of(const hl_buf &bytes, size_t start = 0)
{
    return {bytes.data + start, bytes.size - start};
}

void count_page(size_t rows, const std::string &min, const std::string &max, hl_chunk *chunk)
{
    hl_chunk_count_page(chunk, rows, hl_view_at(min.data(), min.size()), hl_view_at(max.data(), max.size()));
}

} // namespace

PackedPage CounterPages::fill(const Stencil &stencil, const std::string &prefix)
{
    size_t size = stencil.frame.size();
    auto *frame = static_cast<char *>(memcpy(hl_realloc(nullptr, size, 1), stencil.frame.data(), size));
    for (size_t gap : stencil.gaps)
        prefix.copy(frame + gap, prefix.size());
    return {{frame, free}, size, stencil.raw_size, page_rows, parquet::Encoding::PLAIN};
}

const CounterPages::Stencil &CounterPages::find_stencil(const std::string &prefix, size_t first, const hl_leaf *leaf,
                                                        PagePacker &packer)
{
    std::lock_guard guard(lock);
    auto [place, is_new] = stencils.try_emplace({prefix.size(), first});
    Stencil &stencil = place->second;
    if (!is_new)
        return stencil;
    std::string marker(prefix.size(), 0);
    std::iota(marker.begin(), marker.end(), '\x80');
    Numbers marked(leaf, marker, first, page_rows);
    PackedPage page = packer.pack_openly(&marked.chunk);
    stencil = {{page.bytes.get(), page.size},
               {},
               page.raw_size,
               text_of(marked.chunk.range.min, marker.size()),
               text_of(marked.chunk.range.max, marker.size())};
    for (size_t at = 0; (at = stencil.frame.find(marker, at)) != std::string::npos; at += marker.size())
        stencil.gaps.push_back(at);

    /* Nothing but this shows that zstd has left every copy of the marker whole. */
    Numbers real(leaf, prefix, first, page_rows);
    HL_ASSERT(packer.holds(fill(stencil, prefix), &real.chunk));
    return stencil;
}

void CounterPages::append(const std::string &prefix, size_t first, size_t end, PagePacker &packer, hl_chunk *chunk,
                          std::vector<PackedPage> *pages)
{
    for (size_t rows; first < end; first += rows) {
        rows = std::min(end - first, page_rows - first % page_rows);
        if (rows == page_rows && first < most_stencilled_rows && packer.is_zstd() && !prefix.empty()) {
            const Stencil &stencil = find_stencil(prefix, first, chunk->leaf, packer);
            pages->push_back(fill(stencil, prefix));
            count_page(rows, prefix + stencil.min, prefix + stencil.max, chunk);
        } else {
            Numbers numbers(chunk->leaf, prefix, first, rows);
            hl_zstd_habit habit = {HL_ZSTD_NEIGHBOURS, SIZE_MAX};
            pages->push_back(packer.pack(&numbers.chunk, &habit, &habit));
            count_page(rows, text_of(numbers.chunk.range.min), text_of(numbers.chunk.range.max), chunk);
        }
    }
}

} // namespace hoodlet
