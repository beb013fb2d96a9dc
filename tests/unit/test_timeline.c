#include <time.h>

#include "support/tables.h"
#include "table/commit.h"
#include "table/retention.h"

#define V6 "hoodie.table.version=6\nhoodie.table.timeline.timezone=UTC\n"
#define V9 "hoodie.table.version=9\nhoodie.table.timeline.timezone=UTC\n"

static hl_timeline load(hl_table *table)
{
    hl_timeline timeline = {0};
    assert_ok(hl_timeline_load(table, &timeline, &test_err));
    return timeline;
}

static void assert_instant(const hl_timeline *timeline, size_t index, const char *time, hl_action action,
                           hl_state state)
{
    HL_ASSERT(index < timeline->count);
    assert_string_equal(timeline->items[index].time.text, time);
    assert_int_equal(timeline->items[index].action, action);
    assert_int_equal(timeline->items[index].state, state);
}

static bool is_committed(const hl_timeline *timeline, const char *text)
{
    hl_time time = time_of(text);
    return hl_timeline_is_committed(timeline, &time);
}

static void files_fold_into_instants_under_their_requested_action(void **state)
{
    hl_table *table = table_with(*state, V9);
    put_empty_files(*state, ".hoodie/timeline",
                    "20.commit.requested 20.inflight 20_25.commit 20.savepoint.inflight 20_90.savepoint "
                    "30.compaction.requested 30.compaction.inflight 30_35.commit "
                    "40.clustering.requested 40_45.replacecommit 50.logcompaction.requested 50_55.deltacommit "
                    "60.deltacommit.requested 60.deltacommit.inflight 60_65.deltacommit.3f2a .60_65.deltacommit.crc");
    hl_timeline timeline = load(table);
    assert_int_equal(timeline.count, 6);
    assert_instant(&timeline, 0, "20", HL_ACTION_COMMIT, HL_STATE_COMPLETED);
    assert_instant(&timeline, 1, "20", HL_ACTION_SAVEPOINT, HL_STATE_COMPLETED);
    assert_instant(&timeline, 2, "30", HL_ACTION_COMPACTION, HL_STATE_COMPLETED);
    assert_instant(&timeline, 3, "40", HL_ACTION_CLUSTERING, HL_STATE_COMPLETED);
    assert_instant(&timeline, 4, "50", HL_ACTION_LOGCOMPACTION, HL_STATE_COMPLETED);
    assert_instant(&timeline, 5, "60", HL_ACTION_DELTACOMMIT, HL_STATE_INFLIGHT);
    assert_string_equal(timeline.items[2].completed.text, "35");

    assert_true(is_committed(&timeline, "10"));
    assert_true(is_committed(&timeline, "25")); /* Archived from behind the savepoint. */
    assert_false(is_committed(&timeline, "35"));
    assert_false(is_committed(&timeline, "60"));
    assert_false(is_committed(&timeline, "70"));
    hl_vec_free(&timeline);
    hl_table_free(table);
}

static void layout_1_tells_a_pending_clustering_by_its_plan(void **state)
{
    hl_table *table = table_with(*state, V6);
    put_instant(table, "10", HL_ACTION_REPLACECOMMIT, HL_STATE_REQUESTED, NULL, json_object());
    put_instant(table, "20", HL_ACTION_CLUSTERING, HL_STATE_REQUESTED, NULL, json_of("{'clusteringPlan':{}}"));
    hl_timeline timeline = load(table);
    assert_instant(&timeline, 0, "10", HL_ACTION_REPLACECOMMIT, HL_STATE_REQUESTED);
    assert_instant(&timeline, 1, "20", HL_ACTION_CLUSTERING, HL_STATE_REQUESTED);
    assert_string_equal(hl_action_name(table, HL_ACTION_CLUSTERING, HL_STATE_REQUESTED), "replacecommit");
    hl_vec_free(&timeline);
    hl_table_free(table);
}

static void query_times_mean_what_they_do_in_spark(void **state)
{
    (void)state;
    static const char *const good[][2] = {
        {"20210728141108200", "20210728141108200"},       {"20210728141108", "20210728141108"},
        {"2021-07-28 14:11:08.200", "20210728141108200"}, {"2021-07-28 14:11:08", "20210728141108999"},
        {"2021-07-28T14:11:08", "20210728141108999"},     {"2021-07-28", "20210728000000000"},
    };
    static const char *const bad[] = {"", "yesterday", "20210728", "2021-02-30", "2021-07-28 14:11", "2021-07-28 "};
    hl_time time;
    for (size_t i = 0; i < HL_COUNT(good); i++) {
        assert_ok(hl_time_parse_query(good[i][0], &time, &test_err));
        assert_string_equal(time.text, good[i][1]);
    }
    for (size_t i = 0; i < HL_COUNT(bad); i++)
        assert_fails(hl_time_parse_query(bad[i], &time, &test_err), HL_BAD_OPTION, "is not a time");
}

/* 2024-01-15 09:30:00.000 in UTC. */
static int64_t fixed_now_ms(hl_clock *self)
{
    (void)self;
    return 1705311000000;
}

static hl_status next_after(hl_table *table, const char *completed, hl_time *out)
{
    hl_instant instant = {time_of("20240101000000000"), HL_ACTION_COMMIT, HL_STATE_COMPLETED, time_of(completed), true};
    return hl_timeline_next_time(table, &(hl_timeline){&instant, 1}, &(hl_clock){fixed_now_ms}, out, &test_err);
}

static void a_new_time_passes_the_timeline_whatever_the_clock_says(void **state)
{
    static const char *const cases[][2] = {
        {"20240115092959999", "20240115093000000"},
        {"20240115093000000", "20240115093000001"},
        {"20240115235959999", "20240116000000000"},
        {"20240115100000", "20240115100001000"},
    };
    hl_table *table = table_with(*state, V9);
    hl_time next;
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        assert_ok(next_after(table, cases[i][0], &next));
        assert_string_equal(next.text, cases[i][1]);
    }
    assert_fails(next_after(table, "20240117000000000", &next), HL_CONFLICT, "no time zone explains");
    assert_fails(next_after(table, "99999999999999999", &next), HL_CONFLICT, "no time zone explains");
    hl_table_free(table);
}

static void a_local_timeline_is_in_the_zone_of_the_process(void **state)
{
    setenv("TZ", "XXX-8", 1);
    tzset();
    hl_table *table = table_with(*state, "hoodie.table.version=6");
    hl_time time = hl_time_from_ms(table, 1705311000123);
    assert_string_equal(time.text, "20240115173000123");
    assert_int_equal(hl_time_to_ms(table, &time), 1705311000123);
    time = time_of("00000000000001");
    assert_int_equal(hl_time_to_ms(table, &time), 0);
    hl_table_free(table);
}

/* What is read back may have more members, with their defaults. */
static bool holds(const json_t *whole, json_t *part)
{
    const char *key;
    json_t *member;
    json_object_foreach(part, key, member) if (!holds(json_object_get(whole, key), member)) return false;
    for (size_t i = 0; i < json_array_size(part); i++)
        if (!holds(json_array_get(whole, i), json_array_get(part, i)))
            return false;
    return json_is_object(part) || json_is_array(part) ? whole != NULL : json_equal(whole, part);
}

#define ROLLED_BACK                                                                                 \
    "{'startRollbackTime':'9','timeTakenInMillis':1,'totalFilesDeleted':1,'commitsRollback':['8']," \
    "'partitionMetadata':{'p':{'partitionPath':'p','successDeleteFiles':['f'],'failedDeleteFiles':[]}}}"

static void every_record_is_read_back_in_both_layouts(void **state)
{
    static const struct {
        hl_action action;
        hl_state state;
        const char *content;
    } cases[] = {
        {HL_ACTION_COMMIT, HL_STATE_INFLIGHT, "{'partitionToWriteStats':{'':[{'fileId':'','prevCommit':'null'}]}}"},
        {HL_ACTION_REPLACECOMMIT, HL_STATE_COMPLETED, "{'partitionToReplaceFileIds':{'p':['a']}}"},
        {HL_ACTION_COMPACTION, HL_STATE_REQUESTED, "{'operations':[{'fileId':'a','metrics':{'m':1.5}}],'version':2}"},
        {HL_ACTION_CLUSTERING, HL_STATE_REQUESTED,
         "{'clusteringPlan':{'inputGroups':[{'slices':[{'fileId':'a'}]}],'strategy':{'strategyClassName':'s'}}}"},
        {HL_ACTION_CLEAN, HL_STATE_REQUESTED,
         "{'policy':'P','filePathsToBeDeletedPerPartition':{'p':[{'filePath':'f','isBootstrapBaseFile':false}]}}"},
        {HL_ACTION_CLEAN, HL_STATE_COMPLETED,
         "{'startCleanTime':'9','timeTakenInMillis':1,'totalFilesDeleted':0,'earliestCommitToRetain':'8',"
         "'partitionMetadata':{}}"},
        {HL_ACTION_ROLLBACK, HL_STATE_REQUESTED,
         "{'instantToRollback':{'commitTime':'8','action':'commit'},'RollbackRequests':[{'partitionPath':'p'}]}"},
        {HL_ACTION_ROLLBACK, HL_STATE_COMPLETED, ROLLED_BACK},
        {HL_ACTION_RESTORE, HL_STATE_REQUESTED, "{'savepointToRestoreTimestamp':'7'}"},
        {HL_ACTION_RESTORE, HL_STATE_COMPLETED,
         "{'startRestoreTime':'9','timeTakenInMillis':1,'instantsToRollback':['8'],"
         "'hoodieRestoreMetadata':{'8':[" ROLLED_BACK "]}}"},
        {HL_ACTION_SAVEPOINT, HL_STATE_COMPLETED,
         "{'savepointedBy':'','savepointedAt':1,'comments':'','partitionMetadata':{'p':{'partitionPath':'p',"
         "'savepointDataFile':['f']}}}"},
    };
    for (int layout = 1; layout <= 2; layout++) {
        hl_table *table = table_with(*state, layout == 1 ? V6 : V9);
        for (size_t i = 0; i < HL_COUNT(cases); i++) {
            hl_instant instant = {time_of("10"), cases[i].action, cases[i].state, time_of("11"), layout == 2};
            json_t *written = json_of(cases[i].content);
            json_t *read = NULL;
            assert_ok(hl_instant_write(table, &instant, written, &test_err));
            assert_fails(hl_instant_write(table, &instant, written, &test_err), HL_EXISTS, "10");
            assert_ok(hl_instant_read(table, &instant, instant.state, &read, &test_err));
            assert_true(holds(read, written));
            json_decref(written);
            json_decref(read);
            assert_ok(hl_instant_remove(table, &instant, instant.state, &test_err));
            assert_fails(hl_instant_read(table, &instant, instant.state, &read, &test_err), HL_NOT_FOUND, "10");
        }
        hl_table_free(table);
    }
}

static void the_checkpoint_is_that_of_the_newest_completed_commit_with_one(void **state)
{
    static const char *const keys[] = {HL_CHECKPOINT_KEY, NULL};
    hl_table *table = table_with(*state, V9);
    hl_properties extra = {0};
    hl_properties_set(&extra, HL_CHECKPOINT_KEY, "t,0:1");
    put_instant(table, "10", HL_ACTION_COMMIT, HL_STATE_COMPLETED, "11", hl_commit_new("UPSERT", &extra));
    hl_properties_set(&extra, HL_CHECKPOINT_KEY, "t,0:2");
    put_instant(table, "20", HL_ACTION_COMMIT, HL_STATE_COMPLETED, "21", hl_commit_new("UPSERT", &extra));
    put_instant(table, "30", HL_ACTION_COMMIT, HL_STATE_COMPLETED, "31", hl_commit_new("UPSERT", NULL));
    hl_properties_set(&extra, HL_CHECKPOINT_KEY, "t,0:3");
    put_instant(table, "40", HL_ACTION_COMMIT, HL_STATE_INFLIGHT, NULL, hl_commit_new("UPSERT", &extra));
    hl_properties_free(&extra);

    hl_timeline timeline = load(table);
    assert_ok(hl_timeline_find_extra(table, &timeline, keys, &extra, &test_err));
    assert_string_equal(hl_properties_get(&extra, HL_CHECKPOINT_KEY), "t,0:2");
    put_file(*state, ".hoodie/timeline/30_31.commit", "Obj\1torn");
    assert_fails(hl_timeline_find_extra(table, &timeline, keys, &extra, &test_err), HL_CORRUPT, "30_31.commit");
    hl_properties_free(&extra);
    hl_vec_free(&timeline);
    hl_table_free(table);
}

static hl_status check_retained(hl_table *table, const char *text)
{
    hl_timeline timeline = load(table);
    hl_time time = time_of(text);
    hl_status status = hl_timeline_check_retained(table, &timeline, &time, &test_err);
    hl_vec_free(&timeline);
    return status;
}

static void a_pending_clean_already_ends_history_but_for_savepoints(void **state)
{
    hl_table *table = table_with(*state, V6);
    put_empty_files(*state, ".hoodie", "10.commit 20.commit 20.savepoint 30.commit 40.commit");
    assert_ok(check_retained(table, "10"));
    put_instant(table, "50", HL_ACTION_CLEAN, HL_STATE_REQUESTED, NULL,
                json_of("{'policy':'','earliestInstantToRetain':{'timestamp':'40','action':'commit','state':''}}"));
    assert_fails(check_retained(table, "10"), HL_NOT_FOUND, "can still be read is 40");
    assert_ok(check_retained(table, "25"));
    assert_fails(check_retained(table, "30"), HL_NOT_FOUND, "can still be read is 40");
    assert_ok(check_retained(table, "40"));
    hl_table_free(table);
}

static void cleaning_by_versions_ends_history_where_a_removed_file_was_superseded(void **state)
{
    hl_table *table = table_with(*state, V6);
    for (const char *const *time = (const char *const[]){"10", "20", "30", NULL}; *time; time++) {
        char *name = hl_format("a_0-0-0_%s.parquet", *time);
        json_t *commit = hl_commit_new("UPSERT", NULL);
        hl_time parsed = time_of(*time);
        hl_commit_add_stat(table, commit, &parsed, &(hl_write_stat){"", "a", name});
        put_instant(table, *time, HL_ACTION_COMMIT, HL_STATE_COMPLETED, *time, commit);
        free(name);
    }
    put_instant(
        table, "40", HL_ACTION_CLEAN, HL_STATE_REQUESTED, NULL,
        json_of("{'policy':'','filePathsToBeDeletedPerPartition':{'':[{'filePath':'/t/a_0-0-0_10.parquet'}]}}"));
    assert_fails(check_retained(table, "19"), HL_NOT_FOUND, "can still be read is 20");
    assert_ok(check_retained(table, "20"));
    hl_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(files_fold_into_instants_under_their_requested_action),
        storage_test(layout_1_tells_a_pending_clustering_by_its_plan),
        cmocka_unit_test(query_times_mean_what_they_do_in_spark),
        storage_test(a_new_time_passes_the_timeline_whatever_the_clock_says),
        storage_test(a_local_timeline_is_in_the_zone_of_the_process),
        storage_test(every_record_is_read_back_in_both_layouts),
        storage_test(the_checkpoint_is_that_of_the_newest_completed_commit_with_one),
        storage_test(a_pending_clean_already_ends_history_but_for_savepoints),
        storage_test(cleaning_by_versions_ends_history_where_a_removed_file_was_superseded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
