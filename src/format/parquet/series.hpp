#ifndef HL_FORMAT_PARQUET_SERIES_HPP
#define HL_FORMAT_PARQUET_SERIES_HPP

#include "format/parquet.h"
#include "format/parquet/counter_pages.hpp"

namespace hoodlet
{

struct ColumnHabits {
    hl_zstd_habit of_values;
    hl_zstd_habit of_indices;
};

} // namespace hoodlet

struct hl_parquet_series {
    hoodlet::CounterPages counter_pages;

    std::unique_ptr<hoodlet::PagePacker> borrow_packer(parquet::Compression::type codec,
                                                       const arrow::util::CodecOptions &options);
    void return_packer(std::unique_ptr<hoodlet::PagePacker> packer);
    void free_packers();

    /* Those of the file that was finished last, or zeroed ones. */
    std::vector<hoodlet::ColumnHabits> recall_habits(size_t columns);
    void keep_habits(std::vector<hoodlet::ColumnHabits> latest);

  private:
    std::mutex lock;
    std::vector<std::unique_ptr<hoodlet::PagePacker>> idle_packers;
    std::vector<hoodlet::ColumnHabits> habits;
};

#endif
