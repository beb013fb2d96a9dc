#ifndef HL_FORMAT_HFILE_WRITER_H
#define HL_FORMAT_HFILE_WRITER_H

/* Writing an HFile that HBase's reader and Hudi's own both accept. It holds one block, the index and the bloom filter
 * in memory. */

#include "storage/storage.h"

/* HBase stores a key's length in a signed 16-bit number. */
enum {
    HL_HFILE_MAX_KEY_SIZE = INT16_MAX
};

typedef struct hl_hfile_settings {
    const char *schema_json; /* Of the values. Copied. */
    bool is_compressed;      /* With gzip, the only codec that every release reads. */
    /* A base file has a bloom filter and the range of its keys, which a log block's HFile goes without. */
    bool is_base_file;
    size_t expected_count; /* Sizes the bloom filter. With more keys it only tells less. */
} hl_hfile_settings;

/* Used by one thread at a time. */
typedef struct hl_hfile_writer hl_hfile_writer;

/* Borrows `output`, and begins the HFile at its present size. The caller owns the result. */
hl_hfile_writer *hl_hfile_writer_new(hl_output *output, const hl_hfile_settings *settings);

/* Keys must rise strictly, by hl_view_compare. HL_BAD_INPUT for one that is too long. */
HL_MUST_USE hl_status hl_hfile_writer_add(hl_hfile_writer *writer, hl_view key, hl_view value, hl_error *err);

/* Writes the rest. The caller then finishes the output. A file without cells is valid. */
HL_MUST_USE hl_status hl_hfile_writer_finish(hl_hfile_writer *writer, hl_error *err);

/* Accepts NULL. */
void hl_hfile_writer_free(hl_hfile_writer *writer);

#endif
