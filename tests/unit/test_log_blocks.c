#include <zlib.h>

#include "format/log.h"
#include "support/bytes.h"
#include "support/check.h"

#define INSTANT "20240115110000000"
#define TARGET "20240115100000000"

enum {
    ROLLBACK_SIZE = 105,
    TYPE_BYTE = 21,
    FIRST_HEADER_KEY_BYTE = 29,
};

/* As "type@offset+size ...". */
static hl_status list(const hl_buf *bytes, hl_buf *text)
{
    hl_input *file = hl_input_of_bytes(hl_buf_view(bytes), "the.log");
    hl_log_blocks blocks = {0};
    hl_status status = hl_log_list_blocks(file, &blocks, &test_err);
    for (size_t i = 0; text && i < blocks.count; i++) {
        const hl_log_block *block = &blocks.items[i];
        hl_buf_printf(text, "%d@%d+%d%s ", block->type, (int)block->offset, (int)block->size,
                      block->headers[HL_HEADER_INSTANT] ? "" : "?");
    }
    hl_log_blocks_free(&blocks);
    hl_input_close(file);
    return status;
}

static void assert_blocks(hl_buf *bytes, const char *wanted)
{
    hl_buf text = {0};
    assert_ok(list(bytes, &text));
    assert_text(&text, wanted);
    hl_buf_free(bytes);
}

static hl_buf rollbacks(int count)
{
    hl_buf bytes = {0};
    for (int i = 0; i < count; i++)
        hl_log_append_rollback(INSTANT, TARGET, &bytes);
    return bytes;
}

static void a_rollback_block_has_javas_bytes(void **state)
{
    (void)state;
    hl_buf bytes = rollbacks(1);
    assert_spelt(&bytes, "'#HUDI#' 000000000000005b 00000001 00000000 00000003 00000000 00000011 '" INSTANT "'"
                         "00000001 00000011 '" TARGET "' 00000003 00000001 '0' 0000000000000000 00000000"
                         "0000000000000061");
}

static void corrupt_blocks_are_passed_over_as_java_does(void **state)
{
    (void)state;
    hl_buf bytes = {0};
    assert_blocks(&bytes, "");

    bytes = rollbacks(3);
    bytes.data[2 * ROLLBACK_SIZE - 1]++;
    assert_blocks(&bytes, "0@0+105 2@105+105 0@210+105 ");

    bytes = rollbacks(2);
    bytes.size--;
    hl_log_append_rollback(INSTANT, TARGET, &bytes);
    assert_blocks(&bytes, "0@0+105 2@105+104 0@209+105 ");

    bytes = rollbacks(2);
    bytes.size = ROLLBACK_SIZE + 10;
    assert_blocks(&bytes, "0@0+105 2@105+10? ");

    /* What follows a block can spoil it, unless it is too short to be judged. */
    bytes = rollbacks(1);
    hl_buf_append_text(&bytes, "stray!");
    assert_blocks(&bytes, "2@0+111 ");
    bytes = rollbacks(1);
    hl_buf_append_text(&bytes, "#HUDI");
    assert_blocks(&bytes, "0@0+105 2@105+5? ");
}

static void a_magic_is_found_across_the_edge_of_a_search_window(void **state)
{
    (void)state;
    for (size_t gap = HL_KIB - 7; gap <= HL_KIB + 1; gap++) {
        hl_buf bytes = {0};
        hl_buf wanted = {0};
        hl_buf_append_text(&bytes, "#HUDI#");
        memset(hl_buf_extend(&bytes, gap), 0xff, gap);
        hl_buf_printf(&wanted, "2@0+%zu? 0@%zu+105 ", bytes.size, bytes.size);
        hl_log_append_rollback(INSTANT, TARGET, &bytes);
        assert_blocks(&bytes, hl_buf_text(&wanted));
        hl_buf_free(&wanted);
    }
}

static void what_is_not_understood_is_an_error_with_its_place(void **state)
{
    (void)state;
    hl_buf bytes = rollbacks(2);
    bytes.data[ROLLBACK_SIZE + FIRST_HEADER_KEY_BYTE] = 9;
    assert_fails(list(&bytes, NULL), HL_UNSUPPORTED, "byte 105 of the.log: its header key 9");
    bytes.data[TYPE_BYTE] = 7;
    assert_fails(list(&bytes, NULL), HL_UNSUPPORTED, "byte 0 of the.log: its type, 7,");
    bytes.data[0] = 'x';
    assert_fails(list(&bytes, NULL), HL_CORRUPT, "the.log is not a Hudi log file");
    hl_buf_free(&bytes);
}

typedef struct counting_input {
    hl_input input;
    hl_view bytes;
    int reads;
    int failing_read;
} counting_input;

static hl_status counted_read(hl_input *self, uint64_t offset, void *out, size_t size, hl_error *err)
{
    counting_input *input = (counting_input *)self;
    if (++input->reads == input->failing_read)
        return hl_fail(err, HL_UNREACHABLE, "no answer");
    memcpy(out, input->bytes.data + offset, size);
    return HL_OK;
}

/* A block of `count` rows of one binary field; row i holds `size` times the low byte of i. */
static void append_block(size_t count, size_t size, hl_buf *out)
{
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("a", HL_TYPE_BINARY));
    hl_batch rows = hl_column_make(&schema);
    for (; rows.length < count; rows.length++) {
        memset(hl_buf_extend(&rows.children[0].values, size), (uint8_t)rows.length, size);
        hl_column_end_bytes(&rows.children[0]);
    }
    hl_log_append_rows(INSTANT, "{}", &schema, &rows, out);
    hl_column_free(&rows);
    hl_field_free(&schema);
}

static void listing_reads_once_a_block_and_takes_no_failure_for_damage(void **state)
{
    (void)state;
    hl_buf bytes = {0};
    for (int i = 0; i < 3; i++)
        append_block(1000, 100, &bytes);
    for (int failing_read = 1; failing_read <= 5; failing_read++) {
        char location[] = "the.log";
        counting_input file = {{bytes.size, location, counted_read, NULL}, hl_buf_view(&bytes), 0, failing_read};
        hl_log_blocks blocks = {0};
        assert_int_equal(hl_log_list_blocks(&file.input, &blocks, &test_err),
                         failing_read <= 4 ? HL_UNREACHABLE : HL_OK);
        for (size_t i = 0; i < blocks.count; i++)
            assert_int_equal(blocks.items[i].type, HL_BLOCK_AVRO);
        hl_log_blocks_free(&blocks);
    }
    hl_buf_free(&bytes);
}

/* Appends each record's key, if it has one, and its last byte. */
static hl_status read_block(hl_input *file, const hl_log_block *block, hl_buf *seen)
{
    hl_log_records *records;
    hl_record_run run = {.count = 1};
    size_t count = 0;
    hl_status status = hl_log_records_open(file, block, &records, &test_err);
    while (status == HL_OK && run.count) {
        status = hl_log_records_next(records, &run, &test_err);
        assert_true(run.count <= HL_BATCH_ROWS);
        for (size_t i = 0; i < run.count; i++) {
            if (run.keys)
                hl_buf_append_view(seen, run.keys[i]);
            if (run.records[i].size)
                hl_buf_append_byte(seen, run.records[i].data[run.records[i].size - 1]);
        }
        count += run.count;
    }
    if (status == HL_OK)
        assert_int_equal(count, hl_log_records_total(records));
    hl_log_records_free(records);
    return status;
}

static hl_status read_file(const hl_buf *bytes, hl_buf *seen)
{
    hl_input *file = hl_input_of_bytes(hl_buf_view(bytes), "the.log");
    hl_log_blocks blocks = {0};
    uint64_t covered = 0;
    hl_status status = hl_log_list_blocks(file, &blocks, &test_err);
    for (size_t i = 0; status == HL_OK && i < blocks.count; i++) {
        assert_int_equal(blocks.items[i].offset, covered);
        covered += blocks.items[i].size;
        if (blocks.items[i].type == HL_BLOCK_AVRO)
            status = read_block(file, &blocks.items[i], seen);
    }
    if (status == HL_OK)
        assert_int_equal(covered, bytes->size);
    hl_log_blocks_free(&blocks);
    hl_input_close(file);
    return status;
}

static void records_come_whole_and_in_order_across_windows(void **state)
{
    (void)state;
    static const size_t shapes[][2] = {{0, 1}, {20000, 1}, {9000, 301}, {3, 2 * HL_MIB}};
    for (size_t i = 0; i < HL_COUNT(shapes); i++) {
        hl_buf bytes = {0};
        hl_buf seen = {0};
        append_block(shapes[i][0], shapes[i][1], &bytes);
        assert_ok(read_file(&bytes, &seen));
        assert_int_equal(seen.size, shapes[i][0]);
        for (size_t row = 0; row < seen.size; row++)
            assert_int_equal((uint8_t)seen.data[row], (uint8_t)row);
        hl_buf_free(&seen);
        hl_buf_free(&bytes);
    }
}

static hl_status read_content(hl_block_type type, const hl_buf *content, hl_buf *seen)
{
    hl_input *file = hl_input_of_bytes(hl_buf_view(content), "the.log");
    hl_log_block block = {.type = type, .content_size = content->size};
    hl_status status = read_block(file, &block, seen);
    hl_input_close(file);
    return status;
}

static void a_wrong_count_or_length_of_records_is_corrupt(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"00000003 7fffffff 00000001 00", "too small"},
        {"00000003 00000001 ffffffff 00", "past its end"},
        {"00000003 00000001 00000001 00 00000001 00", "more than the 1 records"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_buf content = {0};
        hl_buf seen = {0};
        append_spelt(&content, cases[i][0]);
        assert_fails(read_content(HL_BLOCK_AVRO, &content, &seen), HL_CORRUPT, cases[i][1]);
        hl_buf_free(&seen);
        hl_buf_free(&content);
    }
}

static void append_hfile_block(const char *magic, const char *spelling, bool is_gzip, hl_buf *out)
{
    hl_buf raw = {0};
    append_spelt(&raw, spelling);
    Bytef packed[256];
    z_stream stream = {.next_in = (Bytef *)raw.data, .avail_in = (uInt)raw.size};
    stream.next_out = packed;
    stream.avail_out = sizeof packed;
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    hl_view body = is_gzip ? hl_view_at(packed, stream.total_out) : hl_buf_view(&raw);
    deflateEnd(&stream);

    hl_buf_append_text(out, magic);
    hl_buf_append_be32(out, (uint32_t)body.size + 4);
    hl_buf_append_be32(out, (uint32_t)raw.size);
    append_spelt(out, "ffffffffffffffff 00 00004000");
    hl_buf_append_be32(out, (uint32_t)body.size + 33);
    hl_buf_append_view(out, body);
    append_spelt(out, "00000000");
    hl_buf_free(&raw);
}

#define CELL(key, value) "0000000e 00000001 0002 '" key "' 00 7fffffffffffffff 04 '" value "' 00"

/* Three cells, in two data blocks with an index block between them. */
static hl_buf make_hfile(bool is_gzip, int claimed_count)
{
    hl_buf file = {0};
    append_hfile_block("DATABLK*", CELL("k1", "a") CELL("k2", "b"), is_gzip, &file);
    append_hfile_block("IDXLEAF2", "00000000", is_gzip, &file);
    size_t last = file.size;
    append_hfile_block("DATABLK*", CELL("k3", "c"), is_gzip, &file);

    size_t trailer = file.size;
    append_spelt(&file, "'TRABLK\"$' 0e 5a03'cmp' 4800 38");
    hl_buf_printf(&file, "%c\x50%c%c\x60%c", claimed_count, (int)(last | 0x80), (int)(last >> 7), is_gzip ? 1 : 2);
    size_t padding = 4096 - 4 - (file.size - trailer);
    memset(hl_buf_extend(&file, padding), 0, padding);
    append_spelt(&file, is_gzip ? "03000003" : "00000003");
    return file;
}

static void an_hfile_gives_its_keys_and_records(void **state)
{
    (void)state;
    for (int is_gzip = 0; is_gzip <= 1; is_gzip++) {
        for (int claimed_count = 1; claimed_count <= 4; claimed_count++) {
            hl_buf file = make_hfile(is_gzip, claimed_count);
            hl_buf seen = {0};
            if (claimed_count == 3) {
                assert_ok(read_content(HL_BLOCK_HFILE, &file, &seen));
                assert_text(&seen, "k1ak2bk3c");
            } else {
                assert_fails(read_content(HL_BLOCK_HFILE, &file, &seen), HL_CORRUPT, "cells that it claims");
            }
            hl_buf_free(&seen);
            hl_buf_free(&file);
        }
    }
}

static void damaged_files_give_records_or_an_error(void **state)
{
    (void)state;
    hl_random random = {1};
    hl_buf log = rollbacks(1);
    append_block(5, 3, &log);
    append_block(2, 9, &log);
    hl_buf hfiles[] = {make_hfile(false, 3), make_hfile(true, 3)};
    for (size_t round = 0; round < 5000; round++) {
        hl_buf seen = {0};
        hl_buf damaged = damaged_copy(hl_buf_view(&log), &random);
        hl_status status = read_file(&damaged, &seen);
        assert_true(status == HL_OK || status == HL_CORRUPT || status == HL_UNSUPPORTED);
        hl_buf_free(&damaged);

        /* Most of an HFile this small is the padding of its trailer, which is left alone. */
        const hl_buf *hfile = &hfiles[round % 2];
        const size_t padding = 4070;
        damaged = damaged_copy(hl_view_at(hfile->data, hfile->size - padding), &random);
        hl_buf_append(&damaged, hfile->data + damaged.size, hfile->size - damaged.size);
        status = read_content(HL_BLOCK_HFILE, &damaged, &seen);
        assert_true(status == HL_OK || status == HL_CORRUPT || status == HL_UNSUPPORTED);
        hl_buf_free(&damaged);
        hl_buf_free(&seen);
    }
    hl_buf_free(&hfiles[0]);
    hl_buf_free(&hfiles[1]);
    hl_buf_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rollback_block_has_javas_bytes),
        cmocka_unit_test(corrupt_blocks_are_passed_over_as_java_does),
        cmocka_unit_test(a_magic_is_found_across_the_edge_of_a_search_window),
        cmocka_unit_test(what_is_not_understood_is_an_error_with_its_place),
        cmocka_unit_test(listing_reads_once_a_block_and_takes_no_failure_for_damage),
        cmocka_unit_test(records_come_whole_and_in_order_across_windows),
        cmocka_unit_test(a_wrong_count_or_length_of_records_is_corrupt),
        cmocka_unit_test(an_hfile_gives_its_keys_and_records),
        cmocka_unit_test(damaged_files_give_records_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
