#ifndef HL_FORMAT_PARQUET_BYTES_READER_HPP
#define HL_FORMAT_PARQUET_BYTES_READER_HPP

#include <parquet/column_reader.h>

#include "format/parquet.h"

namespace hoodlet
{

/* Reads top-level strings and binaries. Most of a Hudi row is such, and Arrow's builders take twice as long. */
class BytesReader
{
  public:
    /* Appends `rows` rows to `out`, which is empty, or throws. */
    void read(parquet::ByteArrayReader &reader, size_t rows, hl_column *out);

  private:
    std::vector<int16_t> levels;
    std::vector<parquet::ByteArray> values;
};

} // namespace hoodlet

#endif
