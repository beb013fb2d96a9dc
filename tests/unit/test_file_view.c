#include "support/tables.h"
#include "table/commit.h"
#include "table/file_name.h"
#include "table/log_damage.h"

#define V6 "hoodie.table.version=6\nhoodie.table.type=MERGE_ON_READ"
#define V9 "hoodie.table.version=9\nhoodie.table.type=MERGE_ON_READ"

/* `as_of` may be NULL. */
static hl_status list_slices(hl_table *table, const char *as_of, hl_file_slices *out)
{
    hl_timeline timeline = {0};
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_time time = as_of ? time_of(as_of) : (hl_time){0};
    assert_ok(hl_timeline_load(table, &timeline, &test_err));
    assert_ok(hl_file_view_open(table, &timeline, as_of ? &time : NULL, &view, &test_err));
    hl_status status = hl_file_view_partitions(view, &partitions, &test_err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++)
        status = hl_file_view_latest(view, partitions.items[i], out, &test_err);
    hl_names_free(&partitions);
    hl_file_view_free(view);
    hl_vec_free(&timeline);
    return status;
}

/* Each slice as `<base instant>: <base> <logs>;`. */
static void assert_slices(hl_table *table, const char *as_of, const char *wanted)
{
    hl_file_slices slices = {0};
    hl_buf text = {0};
    assert_ok(list_slices(table, as_of, &slices));
    for (size_t i = 0; i < slices.count; i++) {
        const hl_file_slice *slice = &slices.items[i];
        hl_buf_printf(&text, "%s%s%s: %s", slice->base_instant.text, slice->is_compacting ? " compacting" : "",
                      slice->is_clustering ? " clustering" : "", slice->base.name ? slice->base.name : "-");
        for (size_t j = 0; j < slice->logs.count; j++)
            hl_buf_printf(&text, " %s", slice->logs.items[j].name);
        hl_buf_append_byte(&text, ';');
    }
    assert_text(&text, wanted);
    hl_file_slices_free(&slices);
}

static void assert_listing_fails(hl_table *table, hl_status status, const char *part)
{
    hl_file_slices slices = {0};
    assert_fails(list_slices(table, NULL, &slices), status, part);
    hl_file_slices_free(&slices);
}

static void plan_compaction(hl_table *table, const char *time)
{
    hl_file_slices slices = {0};
    hl_file_slices decoded = {0};
    assert_ok(list_slices(table, NULL, &slices));
    json_t *plan = hl_compaction_plan_encode(slices.items, slices.count);
    assert_ok(hl_compaction_plan_decode(plan, &decoded, &test_err));
    HL_ASSERT(decoded.count > 0 && decoded.count == slices.count);
    assert_int_equal(decoded.items[0].logs.count, slices.items[0].logs.count);
    assert_string_equal(decoded.items[0].base.name, slices.items[0].base.name);
    put_instant(table, time, HL_ACTION_COMPACTION, HL_STATE_REQUESTED, NULL, plan);
    hl_file_slices_free(&decoded);
    hl_file_slices_free(&slices);
}

static void assert_next_log(hl_table *table, const char *commit, const char *wanted)
{
    hl_file_slices slices = {0};
    hl_time time = time_of(commit);
    assert_ok(list_slices(table, NULL, &slices));
    char *name = hl_file_slice_next_log_name(table, &slices.items[0], &time, 3);
    assert_string_equal(name, wanted);
    free(name);
    hl_file_slices_free(&slices);
}

static void only_base_and_log_files_have_such_names(void **state)
{
    (void)state;
    static const char *const others[] = {
        HL_PARTITION_MARKER,
        ".a_1-0-1_10.parquet.crc",
        "..a_10.log.1_0-0-0.crc",
        ".a_10.log.1_0-0-0.cdc",
        "a_1-0-1_10.parquet.marker",
        ".a_10.log.1.cdc",
        "_SUCCESS",
        "part_0_x.parquet",
    };
    hl_file_name name;
    for (size_t i = 0; i < HL_COUNT(others); i++)
        assert_false(hl_file_name_parse(others[i], &name));
    assert_true(hl_file_name_parse(".a-0_10.log.12", &name));
    assert_true(name.is_log && name.log_version == 12 && name.token.size == 0);
    assert_true(hl_view_equal(name.file_id, hl_view_of("a-0")));
}

static void layout_1_places_logs_by_their_names(void **state)
{
    hl_table *table = table_with(*state, V6);
    put_empty_files(*state, ".hoodie", "10.deltacommit 20.deltacommit 25.deltacommit.inflight");
    put_empty_files(*state, "",
                    HL_PARTITION_MARKER
                    " a_0-0-0_10.parquet .a_10.log.10_0 .a_10.log.9_0 b_0-0-0_25.parquet .c_25.log.1");
    assert_slices(table, NULL, "10: a_0-0-0_10.parquet .a_10.log.9_0 .a_10.log.10_0;");
    assert_next_log(table, "28", ".a_10.log.11_3-0-0");

    plan_compaction(table, "30");
    assert_next_log(table, "40", ".a_30.log.1_3-0-0");
    put_empty_files(*state, "", "a_0-0-0_30.parquet .a_30.log.1_0");
    assert_slices(table, NULL, "30 compacting: a_0-0-0_10.parquet .a_10.log.9_0 .a_10.log.10_0 .a_30.log.1_0;");

    put_empty_files(*state, ".hoodie", "30.commit");
    assert_slices(table, NULL, "30: a_0-0-0_30.parquet .a_30.log.1_0;");
    assert_slices(table, "29", "10: a_0-0-0_10.parquet .a_10.log.9_0 .a_10.log.10_0;");
    assert_slices(table, "09", "");
    hl_table_free(table);
}

static void layout_2_places_and_orders_logs_by_completion(void **state)
{
    hl_table *table = table_with(*state, V9);
    put_empty_files(*state, ".hoodie/timeline", "10_11.deltacommit 20_21.deltacommit 25.deltacommit.inflight");
    put_empty_files(*state, "", HL_PARTITION_MARKER " a_0-0-0_10.parquet .a_20.log.1_0 .a_25.log.1_0");
    assert_slices(table, NULL, "10: a_0-0-0_10.parquet .a_20.log.1_0;");
    assert_next_log(table, "28", ".a_28.log.1_3-0-0");

    plan_compaction(table, "30");
    put_empty_files(*state, ".hoodie/timeline", "40_41.deltacommit 25_45.deltacommit");
    put_empty_files(*state, "", "a_0-0-0_30.parquet .a_40.log.1_0");
    assert_slices(table, NULL, "30 compacting: a_0-0-0_10.parquet .a_20.log.1_0 .a_40.log.1_0 .a_25.log.1_0;");

    put_empty_files(*state, ".hoodie/timeline", "30_50.commit");
    assert_slices(table, NULL, "30: a_0-0-0_30.parquet .a_40.log.1_0 .a_25.log.1_0;");
    hl_table_free(table);
}

static void a_replaced_group_goes_only_when_its_commit_completes(void **state)
{
    hl_table *table = table_with(*state, V9);
    put_empty_files(*state, ".hoodie/timeline", "10_11.commit");
    put_empty_files(*state, "p", HL_PARTITION_MARKER " a_0-0-0_10.parquet b_0-0-0_20.parquet");
    put_instant(table, "20", HL_ACTION_CLUSTERING, HL_STATE_REQUESTED, NULL,
                json_of("{'clusteringPlan':{'inputGroups':[{'slices':[{'partitionPath':'p','fileId':'a'}]}]}}"));
    assert_slices(table, NULL, "10 clustering: a_0-0-0_10.parquet;");

    json_t *commit = hl_commit_new("CLUSTER", NULL);
    hl_commit_add_replaced(commit, "p", "a");
    put_instant(table, "20", HL_ACTION_CLUSTERING, HL_STATE_COMPLETED, "21", commit);
    assert_slices(table, NULL, "20: b_0-0-0_20.parquet;");
    assert_slices(table, "19", "10: a_0-0-0_10.parquet;");
    hl_table_free(table);
}

static void the_commit_says_which_file_is_right_and_whether_it_is_whole(void **state)
{
    hl_storage *storage = *state;
    hl_table *table = table_with(storage, V9);
    json_t *commit = hl_commit_new("UPSERT", NULL);
    hl_time time = time_of("20");
    hl_commit_add_stat(table, commit, &time, &(hl_write_stat){"p", "a", "a_0-0-0_20.parquet", .size = 4});
    put_instant(table, "20", HL_ACTION_COMMIT, HL_STATE_COMPLETED, "21", commit);
    assert_listing_fails(table, HL_CORRUPT, "p/a_0-0-0_20.parquet is missing");

    put_empty_files(storage, "p", HL_PARTITION_MARKER " a_0-0-0_10.parquet a_0-0-1_20.parquet");
    assert_listing_fails(table, HL_CORRUPT, "p/a_0-0-0_20.parquet is missing");
    put_file(storage, "p/a_0-0-0_20.parquet", "PAR");
    assert_listing_fails(table, HL_CORRUPT, "it has 3 bytes, but its commit wrote 4");
    put_file(storage, "p/a_0-0-0_20.parquet", "PAR1");
    assert_slices(table, NULL, "20: a_0-0-0_20.parquet;");

    put_empty_files(storage, "p", "b_0-0-0_10.orc");
    assert_listing_fails(table, HL_UNSUPPORTED, "orc base files");
    hl_table_free(table);
}

/* A log of three blocks of 100 bytes by commit 10, in which one is corrupt and bears `instant`, which may be NULL. */
static hl_status check_log(hl_table *table, uint64_t committed_size, size_t corrupt, char *instant)
{
    hl_instant commit = {time_of("10"), HL_ACTION_DELTACOMMIT, HL_STATE_COMPLETED};
    hl_log_block blocks[3];
    for (size_t i = 0; i < HL_COUNT(blocks); i++)
        blocks[i] = (hl_log_block){i == corrupt ? HL_BLOCK_CORRUPT
                                   : i == 2     ? HL_BLOCK_DELETE
                                                : HL_BLOCK_AVRO,
                                   {i == corrupt ? instant : "10"},
                                   .offset = 100 * i,
                                   .size = 100};
    return hl_log_check_damage(table, &(hl_timeline){&commit, 1}, "p",
                               &(hl_data_file){"log", 300, commit.time, committed_size},
                               &(hl_log_blocks){blocks, HL_COUNT(blocks)}, &test_err);
}

static void a_corrupt_block_is_damage_only_where_a_commit_wrote(void **state)
{
    hl_table *table = table_with(*state, V9);
    assert_ok(check_log(table, 200, 2, "10"));
    assert_fails(check_log(table, 300, 1, NULL), HL_CORRUPT, "p/log is damaged");
    assert_ok(check_log(table, 0, 2, NULL));
    assert_fails(check_log(table, 0, 2, "10"), HL_CORRUPT, "byte 200");
    hl_table_free(table);

    table = table_with(*state, V6);
    assert_ok(check_log(table, 300, 1, "15")); /* A failed commit's. */
    assert_ok(check_log(table, 300, 0, "10")); /* Written again by a retry. */
    assert_ok(check_log(table, 200, 2, NULL));
    assert_fails(check_log(table, 300, 1, "10"), HL_CORRUPT, "byte 100");
    assert_fails(check_log(table, 300, 2, NULL), HL_CORRUPT, "byte 200");
    hl_table_free(table);
}

static void partitions_are_the_folders_with_markers(void **state)
{
    hl_table *table = table_with(*state, V9);
    hl_time time = time_of("10");
    for (const char *const *path = (const char *const[]){"b", "a/1", "a", "a", "inner", NULL}; *path; path++)
        assert_ok(hl_partition_mark(table, *path, &time, &test_err));
    put_empty_files(*state, "", "checkpoint/offsets/0 inner/.hoodie/hoodie.properties .hoodie/m/" HL_PARTITION_MARKER);

    hl_names partitions = {0};
    assert_ok(hl_table_list_partitions(table, &partitions, &test_err));
    char *joined = hl_names_join(&partitions, " ");
    assert_string_equal(joined, "a a/1 b");
    hl_buf marker = {0};
    assert_ok(hl_storage_read(*state, "a/1/" HL_PARTITION_MARKER, &marker, &test_err));
    assert_text(&marker, "#partition metadata\ncommitTime=10\npartitionDepth=2\n");
    free(joined);
    hl_names_free(&partitions);
    hl_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_base_and_log_files_have_such_names),
        storage_test(layout_1_places_logs_by_their_names),
        storage_test(layout_2_places_and_orders_logs_by_completion),
        storage_test(a_replaced_group_goes_only_when_its_commit_completes),
        storage_test(the_commit_says_which_file_is_right_and_whether_it_is_whole),
        storage_test(a_corrupt_block_is_damage_only_where_a_commit_wrote),
        storage_test(partitions_are_the_folders_with_markers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
