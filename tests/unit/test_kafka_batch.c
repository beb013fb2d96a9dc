#include "base/checksum.h"
#include "format/avro_wire.h"
#include "stream/kafka/direct/batch.h"
#include "support/check.h"

enum {
    FIRST_OFFSET = 100,
    EPOCH = 7,
    CHECKSUM_AT = 17,
    CHECKED_FROM = 21,
};

static void put_be32(char *at, uint32_t value)
{
    uint32_t swapped = __builtin_bswap32(value);
    memcpy(at, &swapped, sizeof swapped);
}

static void seal(hl_buf *batch)
{
    put_be32(batch->data + 8, (uint32_t)(batch->size - HL_BATCH_PREFIX_BYTES));
    put_be32(batch->data + CHECKSUM_AT, hl_crc32c(hl_view_at(batch->data + CHECKED_FROM, batch->size - CHECKED_FROM)));
}

/* Offsets 100, 102 and 104 of a batch that ran to 109 before it was compacted. The second value is null. */
static hl_buf make_batch(void)
{
    hl_buf batch = {0};
    hl_buf_append_be64(&batch, FIRST_OFFSET);
    hl_buf_append_be32(&batch, 0);
    hl_buf_append_be32(&batch, EPOCH);
    hl_buf_append(&batch, "\2\0\0\0\0\0\0", 7);
    hl_buf_append_be32(&batch, 9);
    hl_buf_append_be64(&batch, 5000);
    hl_buf_append_be64(&batch, 5000);
    memset(hl_buf_extend(&batch, 14), 0xff, 14);
    hl_buf_append_be32(&batch, 3);
    for (int64_t i = 0; i < 3; i++) {
        hl_buf record = {0};
        hl_buf_append_byte(&record, 0);
        hl_avro_append_long(&record, -i);
        hl_avro_append_long(&record, 2 * i);
        hl_avro_append_bytes(&record, hl_view_of("key"));
        if (i == 1)
            hl_avro_append_long(&record, -1);
        else
            hl_avro_append_bytes(&record, hl_view_of(i ? "" : "value"));
        hl_avro_append_long(&record, 0);
        hl_avro_append_bytes(&batch, hl_buf_view(&record));
        hl_buf_free(&record);
    }
    seal(&batch);
    return batch;
}

typedef struct reader {
    hl_kafka_partition partition;
    hl_lanes lanes;
    size_t piece; /* A batch arrives in pieces of this size, or at once. */
} reader;

static hl_status read_range(reader *self, const hl_buf *batch, int64_t next, int64_t stop)
{
    hl_lanes_free(&self->lanes);
    self->partition = (hl_kafka_partition){.next = next, .stop = stop};
    self->lanes = hl_lanes_make(&(hl_kafka_partitions){.items = &self->partition, .count = 1});
    hl_unpacker unpacker = {0};
    hl_batch_reader arriving = {hl_buf_view(batch), self->lanes.items, HL_MIB};
    for (size_t size = self->piece; size && size < batch->size; size += self->piece)
        hl_batch_reader_advance(&arriving, size);
    bool borrows = false;
    hl_status status = hl_batch_reader_finish(&arriving, &unpacker, &self->lanes, &borrows, &test_err);
    assert_int_equal(borrows, hl_lane_count(self->lanes.items) > 0);
    hl_unpacker_free(&unpacker);
    return status;
}

static void only_the_wanted_offsets_are_kept_and_gaps_are_passed(void **state)
{
    (void)state;
    hl_buf batch = make_batch();
    reader self = {0};
    assert_ok(read_range(&self, &batch, 101, INT64_MAX));
    hl_lane *lane = self.lanes.items;
    assert_int_equal(hl_lane_count(lane), 2);
    assert_int_equal(lane->messages.items[0].offset, 102);
    assert_int_equal(lane->messages.items[0].timestamp_ms, 4999);
    assert_null(lane->messages.items[0].value.data);
    assert_non_null(lane->messages.items[1].value.data);
    assert_int_equal(lane->epoch, EPOCH);
    hl_lanes_consume(&self.lanes, lane, 2);
    assert_int_equal(self.partition.next, 110);
    assert_int_equal(self.lanes.held_bytes, 0);

    assert_ok(read_range(&self, &batch, 0, 102));
    assert_int_equal(hl_lane_count(self.lanes.items), 1);
    assert_int_equal(self.lanes.items->fetched, 102);
    assert_true(self.lanes.items->is_over);
    hl_lanes_free(&self.lanes);
    hl_buf_free(&batch);
}

static void a_batch_gives_the_same_messages_in_whatever_pieces_it_arrives(void **state)
{
    (void)state;
    hl_buf batch = make_batch();
    reader whole = {0};
    assert_ok(read_range(&whole, &batch, 0, INT64_MAX));
    const hl_lane *wanted = whole.lanes.items;
    assert_int_equal(hl_lane_count(wanted), 3);
    for (reader self = {.piece = 1}; self.piece < batch.size; self.piece++) {
        assert_ok(read_range(&self, &batch, 0, INT64_MAX));
        assert_int_equal(hl_lane_count(self.lanes.items), 3);
        assert_memory_equal(self.lanes.items->messages.items, wanted->messages.items, 3 * sizeof(hl_kafka_message));
        hl_lanes_free(&self.lanes);
    }
    hl_lanes_free(&whole.lanes);
    hl_buf_free(&batch);
}

static void assert_untouched(const reader *self)
{
    assert_int_equal(hl_lane_count(self->lanes.items), 0);
    assert_int_equal(self->lanes.items->fetched, 0);
    assert_int_equal(self->lanes.held_bytes, 0);
}

static void a_damaged_batch_gives_no_message_even_with_a_fitting_checksum(void **state)
{
    (void)state;
    hl_buf batch = make_batch();
    reader self = {.piece = 7};
    for (size_t bit = CHECKSUM_AT * 8; bit < batch.size * 8; bit++) {
        batch.data[bit / 8] = (char)(batch.data[bit / 8] ^ 1 << bit % 8);
        assert_fails(read_range(&self, &batch, 0, INT64_MAX), HL_CORRUPT, "offset 100 fails its checksum");
        assert_untouched(&self);
        seal(&batch);
        if (read_range(&self, &batch, 0, INT64_MAX) != HL_OK)
            assert_untouched(&self);
        hl_buf_free(&batch);
        batch = make_batch();
    }
    while (--batch.size >= CHECKED_FROM) {
        seal(&batch);
        assert_fails(read_range(&self, &batch, 0, INT64_MAX), HL_CORRUPT, "damaged");
        assert_untouched(&self);
    }
    hl_lanes_free(&self.lanes);
    hl_buf_free(&batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_wanted_offsets_are_kept_and_gaps_are_passed),
        cmocka_unit_test(a_batch_gives_the_same_messages_in_whatever_pieces_it_arrives),
        cmocka_unit_test(a_damaged_batch_gives_no_message_even_with_a_fitting_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
