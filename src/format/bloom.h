#ifndef HL_FORMAT_BLOOM_H
#define HL_FORMAT_BLOOM_H

/* The bloom filter and key range in a base file's footer, by which Java's bloom index finds keys. */

#include "base/properties.h"
#include "columns/column.h"

#define HL_BLOOM_FILTER_KEY "org.apache.hudi.bloomfilter"
#define HL_BLOOM_TYPE_KEY "hoodie_bloom_filter_type_code"

/* Takes the footer's values for those two keys. False only if the filter is there, is understood and lacks `key`. */
bool hl_bloom_may_hold(hl_view filter, hl_view type, hl_view key);

typedef struct hl_bloom hl_bloom;

/* Sized for at most `key_count` keys. The caller owns the result. */
hl_bloom *hl_bloom_new(size_t key_count, double false_positive_rate);

/* `keys` is a string column without nulls. */
void hl_bloom_add(hl_bloom *bloom, const hl_column *keys);

/* Sets the footer keys for the filter, its type and, if any key was added, the range in Java's string order. */
void hl_bloom_to_footer(const hl_bloom *bloom, hl_properties *footer);

/* Accepts NULL. */
void hl_bloom_free(hl_bloom *bloom);

#endif
