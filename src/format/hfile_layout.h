#ifndef HL_FORMAT_HFILE_LAYOUT_H
#define HL_FORMAT_HFILE_LAYOUT_H

/* The numbers that the reader and the writer of HFiles share. Private to the room.
 *
 * A file is: data blocks, with any lower levels of their index among them; meta blocks; the root of the data index; the
 * index of meta blocks; the file info; and a trailer of fixed size. A block is a header, its data, and a checksum for
 * each chunk of those two. Numbers are big-endian, except in the trailer and file info, which are Protobuf. */

#define HL_HFILE_TRAILER_MAGIC "TRABLK\"$"
#define HL_HFILE_DATA_MAGIC "DATABLK*"
#define HL_HFILE_META_MAGIC "METABLKc"
#define HL_HFILE_ROOT_MAGIC "IDXROOT2"
#define HL_HFILE_INNER_MAGIC "IDXINTE2"
#define HL_HFILE_LEAF_MAGIC "IDXLEAF2"
#define HL_HFILE_INFO_MAGIC "FILEINF2"
#define HL_HFILE_PROTOBUF_MAGIC "PBUF"

enum {
    HL_HFILE_MAGIC_SIZE = 8,
    HL_HFILE_TRAILER_SIZE = 4096,
    HL_HFILE_HEADER_SIZE = 33,
    HL_HFILE_MAJOR_VERSION = 3,
    HL_HFILE_CHECKSUM_CRC32 = 1,
    HL_HADOOP_LENGTH_BASE = 0x90, /* Less the number of bytes, it opens a length above 127. */
};

typedef enum hl_trailer_field {
    HL_TRAILER_INFO_OFFSET = 1,
    HL_TRAILER_ROOT_OFFSET = 2,
    HL_TRAILER_INDEX_BYTES = 3,
    HL_TRAILER_RAW_BYTES = 4,
    HL_TRAILER_ROOT_COUNT = 5,
    HL_TRAILER_META_COUNT = 6,
    HL_TRAILER_CELL_COUNT = 7,
    HL_TRAILER_INDEX_LEVELS = 8,
    HL_TRAILER_FIRST_DATA_BLOCK = 9,
    HL_TRAILER_LAST_DATA_BLOCK = 10,
    HL_TRAILER_COMPARATOR = 11,
    HL_TRAILER_CODEC = 12,
    HL_TRAILER_FIELD_COUNT = 13,
} hl_trailer_field;

enum {
    HL_PROTOBUF_VARINT = 0,
    HL_PROTOBUF_BYTES = 2,
};

enum {
    HL_HFILE_CODEC_GZIP = 1,
    HL_HFILE_CODEC_NONE = 2,
};

#endif
