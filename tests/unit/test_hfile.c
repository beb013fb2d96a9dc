#include "format/hfile.h"
#include "format/hfile_layout.h"
#include "format/hfile_writer.h"
#include "support/bytes.h"
#include "support/check.h"

#define SCHEMA "\"bytes\""

/* Keys rise with `number`, and their lengths cross both sizes at which the index spells a length otherwise. */
static hl_view key_of(size_t number, hl_buf *out)
{
    out->size = 0;
    hl_buf_printf(out, "%07zu%0*d", number, (int)(number * 7 % 300), 0);
    return hl_buf_view(out);
}

/* Holds the even numbers below twice `count`, each as key and as value. */
static hl_buf make_file(size_t count, bool is_compressed)
{
    hl_buf file = {0};
    hl_buf key = {0};
    hl_output *output = hl_output_to_buf(&file);
    hl_hfile_writer *writer = hl_hfile_writer_new(output, &(hl_hfile_settings){SCHEMA, is_compressed, true, count});
    for (size_t number = 0; number < 2 * count; number += 2)
        assert_ok(hl_hfile_writer_add(writer, key_of(number, &key), hl_view_at(&number, sizeof number), &test_err));
    assert_ok(hl_hfile_writer_finish(writer, &test_err));
    hl_hfile_writer_free(writer);
    hl_output_close(output);
    hl_buf_free(&key);
    return file;
}

typedef struct counting_input {
    hl_input input;
    hl_view bytes;
    size_t bytes_read;
} counting_input;

static hl_status read_and_count(hl_input *input, uint64_t offset, void *out, size_t size, hl_error *err)
{
    (void)err;
    counting_input *self = (counting_input *)input;
    memcpy(out, self->bytes.data + offset, size);
    self->bytes_read += size;
    return HL_OK;
}

static counting_input input_of(const hl_buf *file)
{
    return (counting_input){{file->size, (char *)"file", read_and_count}, hl_buf_view(file)};
}

static void assert_cell(const hl_hfile_cells *cells, size_t index, size_t number)
{
    hl_buf key = {0};
    assert_true(index < cells->count);
    assert_true(hl_view_equal(cells->keys[index], key_of(number, &key)));
    assert_true(hl_view_equal(cells->values[index], hl_view_at(&number, sizeof number)));
    hl_buf_free(&key);
}

static void what_is_written_is_read_in_order(void **state)
{
    (void)state;
    const size_t counts[] = {0, 1, 3000};
    for (size_t round = 0; round < 2 * HL_COUNT(counts); round++) {
        hl_buf file = make_file(counts[round / 2], round % 2);
        counting_input in = input_of(&file);
        hl_hfile *hfile;
        hl_buf info = {0};
        assert_ok(hl_hfile_open(&in.input, &hfile, &test_err));
        assert_ok(hl_hfile_read_info(hfile, "schema", &info, &test_err));
        assert_text(&info, SCHEMA);
        assert_fails(hl_hfile_read_info(hfile, "other", &info, &test_err), HL_CORRUPT, "has no other");
        size_t seen = 0;
        for (hl_hfile_cells cells = {.count = 1}; cells.count; seen += cells.count) {
            assert_ok(hl_hfile_next(hfile, &cells, &test_err));
            for (size_t i = 0; i < cells.count; i++)
                assert_cell(&cells, i, 2 * (seen + i));
        }
        assert_int_equal(seen, counts[round / 2]);
        hl_hfile_free(hfile);
        hl_buf_free(&file);
    }
}

static void a_seek_finds_the_next_key_and_reads_little(void **state)
{
    (void)state;
    const size_t count = 5000;
    hl_buf file = make_file(count, false);
    counting_input in = input_of(&file);
    hl_buf key = {0};
    hl_hfile *hfile;
    hl_hfile_cells cells;
    assert_ok(hl_hfile_open(&in.input, &hfile, &test_err));
    assert_ok(hl_hfile_seek(hfile, key_of(count, &key), &test_err));
    assert_true(in.bytes_read < file.size / 10);
    for (size_t number = 2 * count; number-- > 0;) {
        assert_ok(hl_hfile_seek(hfile, key_of(number, &key), &test_err));
        assert_ok(hl_hfile_next(hfile, &cells, &test_err));
        if (number == 2 * count - 1)
            assert_int_equal(cells.count, 0);
        else
            assert_cell(&cells, 0, number + number % 2);
    }
    assert_ok(hl_hfile_seek(hfile, hl_view_of(""), &test_err));
    assert_ok(hl_hfile_next(hfile, &cells, &test_err));
    assert_cell(&cells, 0, 0);
    hl_hfile_free(hfile);
    hl_buf_free(&key);
    hl_buf_free(&file);
}

/* Returns where it begins. */
static size_t append_block(hl_buf *file, const char *magic, hl_buf *raw)
{
    size_t offset = file->size;
    hl_buf_append_text(file, magic);
    hl_buf_append_be32(file, (uint32_t)raw->size);
    hl_buf_append_be32(file, (uint32_t)raw->size);
    append_spelt(file, "ffffffffffffffff 00 00000000 00000000");
    hl_buf_append_view(file, hl_buf_view(raw));
    hl_buf_free(raw);
    return offset;
}

/* As HBase lays out a large file: two cells, each under a leaf of its own. The second's key is shortened. */
static hl_buf make_file_of_two_levels(void)
{
    const char *const cells[] = {"00000004 00000001 0002 'a1' 'x' 00", "00000004 00000001 0002 'c1' 'y' 00"};
    const char *const keys[] = {"0001 'a'", "0001 'b'"};
    hl_buf file = {0}, raw = {0}, root = {0};
    size_t last = 0;
    for (size_t i = 0; i < HL_COUNT(cells); i++) {
        append_spelt(&raw, cells[i]);
        last = append_block(&file, HL_HFILE_DATA_MAGIC, &raw);
        append_spelt(&raw, "00000001 00000000 0000000f");
        hl_buf_append_be64(&raw, last);
        append_spelt(&raw, "00000000");
        append_spelt(&raw, keys[i]);
        hl_buf_append_be64(&root, append_block(&file, HL_HFILE_LEAF_MAGIC, &raw));
        append_spelt(&root, "00000000 03");
        append_spelt(&root, keys[i]);
    }
    append_spelt(&root, "0000000000000000 00000000 00000000");
    size_t root_offset = append_block(&file, HL_HFILE_ROOT_MAGIC, &root);
    size_t end = file.size + HL_HFILE_TRAILER_SIZE - 4;
    append_spelt(&file, "'TRABLK\"$' 0d 2802 3802 4002 4800");
    hl_buf_printf(&file, "\x50%c\x10%c%c", (int)last, (int)(root_offset | 0x80), (int)(root_offset >> 7));
    while (file.size < end)
        hl_buf_append_byte(&file, 0);
    append_spelt(&file, "03000003");
    return file;
}

static void a_seek_descends_an_index_of_several_levels(void **state)
{
    (void)state;
    const char *const expected[][2] = {{"", "a1"}, {"a1", "a1"}, {"a2", "c1"}, {"b", "c1"}, {"c1", "c1"}, {"a", "a1"}};
    hl_buf file = make_file_of_two_levels();
    counting_input in = input_of(&file);
    hl_hfile *hfile;
    assert_ok(hl_hfile_open(&in.input, &hfile, &test_err));
    for (size_t i = 0; i < HL_COUNT(expected); i++) {
        hl_hfile_cells cells;
        assert_ok(hl_hfile_seek(hfile, hl_view_of(expected[i][0]), &test_err));
        assert_ok(hl_hfile_next(hfile, &cells, &test_err));
        assert_int_equal(cells.count, 1);
        assert_true(hl_view_equal(cells.keys[0], hl_view_of(expected[i][1])));
    }
    hl_hfile_free(hfile);
    hl_buf_free(&file);
}

static void a_damaged_file_gives_the_right_cell_or_an_error(void **state)
{
    (void)state;
    hl_buf key = {0};
    for (int is_compressed = 0; is_compressed <= 1; is_compressed++) {
        hl_buf file = make_file(3, is_compressed);
        size_t failures = 0;
        for (size_t at = 0; at < file.size - HL_HFILE_TRAILER_SIZE; at++) {
            file.data[at] ^= 0x10;
            counting_input in = input_of(&file);
            hl_hfile *hfile;
            hl_hfile_cells cells;
            assert_ok(hl_hfile_open(&in.input, &hfile, &test_err));
            if (hl_hfile_seek(hfile, key_of(1, &key), &test_err) == HL_OK &&
                hl_hfile_next(hfile, &cells, &test_err) == HL_OK)
                assert_cell(&cells, 0, 2);
            else
                failures++;
            hl_hfile_free(hfile);
            file.data[at] ^= 0x10;
        }
        assert_true(failures > 100);
        hl_buf_free(&file);
    }
    hl_buf_free(&key);
}

static void a_key_that_is_too_long_is_refused(void **state)
{
    (void)state;
    hl_buf file = {0}, key = {0};
    hl_output *output = hl_output_to_buf(&file);
    hl_hfile_writer *writer = hl_hfile_writer_new(output, &(hl_hfile_settings){SCHEMA});
    hl_buf_printf(&key, "%0*d", HL_HFILE_MAX_KEY_SIZE + 1, 0);
    assert_fails(hl_hfile_writer_add(writer, hl_buf_view(&key), hl_view_of(""), &test_err), HL_BAD_INPUT,
                 "32768 bytes");
    hl_hfile_writer_free(writer);
    hl_output_close(output);
    hl_buf_free(&key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_in_order),
        cmocka_unit_test(a_seek_finds_the_next_key_and_reads_little),
        cmocka_unit_test(a_seek_descends_an_index_of_several_levels),
        cmocka_unit_test(a_damaged_file_gives_the_right_cell_or_an_error),
        cmocka_unit_test(a_key_that_is_too_long_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
