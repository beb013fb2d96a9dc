#include "format/parquet/series.hpp"

using hoodlet::ColumnHabits;
using hoodlet::PagePacker;

std::unique_ptr<PagePacker> hl_parquet_series::borrow_packer(parquet::Compression::type codec,
                                                             const arrow::util::CodecOptions &options)
{
    std::lock_guard guard(lock);
    if (idle_packers.empty())
        return std::make_unique<PagePacker>(codec, options);
    std::unique_ptr<PagePacker> packer = std::move(idle_packers.back());
    idle_packers.pop_back();
    return packer;
}

void hl_parquet_series::return_packer(std::unique_ptr<PagePacker> packer)
{
    std::lock_guard guard(lock);
    idle_packers.push_back(std::move(packer));
}

void hl_parquet_series::free_packers()
{
    std::lock_guard guard(lock);
    idle_packers.clear();
}

std::vector<ColumnHabits> hl_parquet_series::recall_habits(size_t columns)
{
    std::lock_guard guard(lock);
    habits.resize(columns);
    return habits;
}

void hl_parquet_series::keep_habits(std::vector<ColumnHabits> latest)
{
    std::lock_guard guard(lock);
    habits = std::move(latest);
}

hl_parquet_series *hl_parquet_series_new(void)
{
    return static_cast<hl_parquet_series *>(hl_must_have(new (std::nothrow) hl_parquet_series));
}

void hl_parquet_series_rest(hl_parquet_series *series)
{
    if (series)
        series->free_packers();
}

void hl_parquet_series_free(hl_parquet_series *series)
{
    delete series;
}
