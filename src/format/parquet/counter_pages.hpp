#ifndef HL_FORMAT_PARQUET_COUNTER_PAGES_HPP
#define HL_FORMAT_PARQUET_COUNTER_PAGES_HPP

/* The pages of a column that numbers a file's rows after a prefix. From file to file only the prefix differs, so each
 * page is compressed once, in such a way that the prefix can be exchanged in the result. Threads may share one. */

#include <map>
#include <mutex>

#include "format/parquet/page_packer.hpp"

namespace hoodlet
{

class CounterPages
{
  public:
    /* Appends the pages of the rows from `first` to before `end`, and counts them in `chunk`, which gets no others.
     * They have no checksum of their own. */
    void append(const std::string &prefix, size_t first, size_t end, PagePacker &packer, hl_chunk *chunk,
                std::vector<PackedPage> *pages);

  private:
    struct Stencil {
        std::string frame;
        std::vector<size_t> gaps; /* For the prefix. */
        size_t raw_size;
        std::string min; /* Without it. */
        std::string max;
    };

    std::mutex lock;
    std::map<std::pair<size_t, size_t>, Stencil> stencils; /* By the prefix's size and the first row. */

    const Stencil &find_stencil(const std::string &prefix, size_t first, const hl_leaf *leaf, PagePacker &packer);
    static PackedPage fill(const Stencil &stencil, const std::string &prefix);
};

} // namespace hoodlet

#endif
