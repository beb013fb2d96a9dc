#ifndef HL_FORMAT_PARQUET_SUMMARY_H
#define HL_FORMAT_PARQUET_SUMMARY_H

/* What a Parquet footer says of one column, named with dots, which the file stores as the type of `field`. Both add to
 * `out`, and give false if the footer does not say it all, as when there is a NaN or a very long string. */

#include "format/parquet.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "columns/summary.h"

bool hl_parquet_reader_summarize(const hl_parquet_reader *reader, const char *name, const hl_field *field,
                                 hl_summary *out);

/* Once the writer has finished. */
bool hl_parquet_writer_summarize(const hl_parquet_writer *writer, const char *name, const hl_field *field,
                                 hl_summary *out);

#ifdef __cplusplus
}
#endif

#endif
