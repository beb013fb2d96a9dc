#ifndef HL_STREAM_LOAD_TEXT_H
#define HL_STREAM_LOAD_TEXT_H

/* A text file as UTF-8: unpacked if it is gzip or zstd, and converted if it has another encoding. */

#include "stream/load/file.h"

typedef struct hl_text_file hl_text_file;

/* Without an `encoding` it is UTF-8, unless a byte-order mark says UTF-16. The caller owns *out. */
HL_MUST_USE hl_status hl_text_file_open(const hl_load_file *file, const char *encoding, hl_text_file **out,
                                        hl_error *err);

/* Appends the next piece, and nothing only at the end. */
HL_MUST_USE hl_status hl_text_file_read(hl_text_file *text, hl_buf *out, hl_error *err);

/* Whether the text is the file's bytes as they are. */
bool hl_text_file_is_plain(const hl_text_file *text);

/* How much of the file has been read. */
uint64_t hl_text_file_offset(const hl_text_file *text);

/* Accepts NULL. */
void hl_text_file_free(hl_text_file *text);

#endif
