#include "support/tables.h"

#define PROPERTIES ".hoodie/hoodie.properties"
#define PAYLOAD "hoodie.compaction.payload.class=org.apache.hudi.common.model."
#define V6 "hoodie.table.version=6\nhoodie.table.precombine.field=ts\n"
#define V8 "hoodie.table.version=8\nhoodie.table.precombine.field=ts\n"
#define V9 "hoodie.table.version=9\nhoodie.table.ordering.fields=ts\n"

static void print_rule(const hl_merge_rule *rule, hl_buf *out)
{
    static const char *const fills[] = {"", " fill-nulls", " fill-unavailable"};
    char *fields = hl_names_join(&rule->ordering_fields, ",");
    hl_buf_printf(out, "[%s]%s%s%s%s", fields, rule->orders_logs ? " logs" : "", rule->orders_base ? " base" : "",
                  rule->has_weak_deletes ? " weak" : "", fills[rule->fill]);
    if (rule->delete_field)
        hl_buf_printf(out, " %s=%s", rule->delete_field, rule->delete_marker);
    if (rule->unsupported)
        hl_buf_printf(out, " refused %s", rule->unsupported);
    free(fields);
}

static void payloads_and_modes_become_rules(void **state)
{
    static const char *const cases[][2] = {
        {"", "[] weak"},
        {V6, "[ts] logs weak"},
        {V6 PAYLOAD "OverwriteWithLatestAvroPayload", "[ts] logs weak"},
        {V6 PAYLOAD "DefaultHoodieRecordPayload", "[ts] logs base weak"},
        {V6 PAYLOAD "EventTimeAvroPayload", "[ts] logs base weak"},
        {V6 PAYLOAD "PartialUpdateAvroPayload", "[ts] logs base weak fill-nulls"},
        {V6 PAYLOAD "OverwriteNonDefaultsWithLatestAvroPayload", "[ts] logs weak fill-nulls"},
        {V6 PAYLOAD "AWSDmsAvroPayload", "[ts] logs weak Op=D"},
        {V6 PAYLOAD "debezium.PostgresDebeziumAvroPayload",
         "[_event_lsn] logs base weak fill-unavailable _change_operation_type=d"},
        {V6 "hoodie.compaction.payload.class=com.example.Sum",
         "[ts] logs weak refused hoodie.compaction.payload.class=com.example.Sum"},
        {V8 PAYLOAD "OverwriteWithLatestAvroPayload\nhoodie.record.merge.mode=COMMIT_TIME_ORDERING", "[ts]"},
        {V8 PAYLOAD "PartialUpdateAvroPayload\nhoodie.record.merge.mode=CUSTOM", "[ts] logs base fill-nulls"},
        {V9 "hoodie.record.merge.mode=EVENT_TIME_ORDERING", "[ts] logs base"},
        {"hoodie.table.version=9\nhoodie.record.merge.mode=EVENT_TIME_ORDERING", "[]"},
        {V9 "hoodie.record.merge.mode=COMMIT_TIME_ORDERING\nhoodie.table.partial.update.mode=IGNORE_DEFAULTS",
         "[ts] fill-nulls"},
        {V9 "hoodie.record.merge.mode=COMMIT_TIME_ORDERING\n"
            "hoodie.record.merge.property.hoodie.payload.delete.field=Op\n"
            "hoodie.record.merge.property.hoodie.payload.delete.marker=D",
         "[ts] Op=D"},
        {V9 "hoodie.record.merge.mode=CUSTOM\nhoodie.record.merge.strategy.id=1234",
         "[ts] logs base refused hoodie.record.merge.strategy.id=1234"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_table *table = table_with(*state, cases[i][0]);
        hl_buf rule = {0};
        print_rule(&table->config.merge, &rule);
        assert_text(&rule, cases[i][1]);
        hl_table_free(table);
    }
}

static void key_generators_are_known_under_every_spelling(void **state)
{
    static const struct {
        const char *properties;
        hl_key_generator generator;
    } cases[] = {
        {"hoodie.table.keygenerator.class=org.apache.hudi.keygen.SimpleAvroKeyGenerator", HL_KEYS_SIMPLE},
        {"hoodie.table.keygenerator.class=org.apache.hudi.keygen.NonpartitionedKeyGenerator", HL_KEYS_UNPARTITIONED},
        {"hoodie.table.keygenerator.class=com.example.SimpleKeyGenerator", HL_KEYS_UNKNOWN},
        {"hoodie.table.keygenerator.type=COMPLEX_AVRO", HL_KEYS_COMPLEX},
        {"hoodie.table.keygenerator.type=TIMESTAMP", HL_KEYS_TIMESTAMP},
        {"hoodie.table.keygenerator.type=USER_PROVIDED", HL_KEYS_UNKNOWN},
        {"", HL_KEYS_UNKNOWN},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_table *table = table_with(*state, cases[i].properties);
        assert_int_equal(table->config.key_generator, cases[i].generator);
        hl_table_free(table);
    }
}

static hl_table_config new_config(int version, bool is_ordered, hl_fill fill)
{
    hl_table_config config = {.version = version, .name = hl_text_copy("v6_nonpartitioned")};
    config.key_generator = HL_KEYS_CUSTOM;
    hl_names_split("id,name", ',', &config.key_fields);
    hl_names_split("city,at", ',', &config.partition_fields);
    hl_names_add(&config.timestamp_partition_fields, "at");
    hl_names_add(&config.merge.ordering_fields, "ts");
    config.merge.orders_base = is_ordered;
    config.merge.fill = fill;
    hl_properties_set(&config.properties, "hoodie.database.name", "default");
    return config;
}

static void a_new_table_of_any_version_obeys_the_rule_it_was_given(void **state)
{
    static const struct {
        int version;
        bool is_ordered;
        hl_fill fill;
        const char *rule;
    } cases[] = {
        {5, true, HL_FILL_NOTHING, "[ts] logs base weak"},
        {5, false, HL_FILL_NULLS, "[] weak fill-nulls"},
        {6, false, HL_FILL_NOTHING, "[] weak"},
        {6, true, HL_FILL_NULLS, "[ts] logs base weak fill-nulls"},
        {8, true, HL_FILL_NOTHING, "[ts] logs base"},
        {8, false, HL_FILL_NOTHING, "[ts]"},
        {8, false, HL_FILL_NULLS, "[] fill-nulls"},
        {9, true, HL_FILL_NULLS, "[ts] logs base fill-nulls"},
        {9, false, HL_FILL_NOTHING, "[ts]"},
    };
    hl_storage *storage = *state;
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_table_config config = new_config(cases[i].version, cases[i].is_ordered, cases[i].fill);
        hl_table *table = NULL;
        assert_ok(hl_table_create(storage, &config, &table, &test_err));
        hl_buf rule = {0};
        print_rule(&table->config.merge, &rule);
        assert_text(&rule, cases[i].rule);
        assert_int_equal(table->config.version, cases[i].version);
        assert_int_equal(table->config.key_generator, HL_KEYS_CUSTOM);
        assert_string_equal(table->config.partition_fields.items[1], "at");
        assert_int_equal(table->config.timestamp_partition_fields.count, 1);
        assert_true(table->config.has_utc_timeline);
        /* As Java computed it for these names. */
        assert_string_equal(hl_properties_get(&table->config.properties, "hoodie.table.checksum"), "1363530505");
        assert_ok(hl_table_check_writable(table, &test_err));
        hl_table_free(table);
        assert_fails(hl_table_create(storage, &config, &table, &test_err), HL_EXISTS, PROPERTIES);
        assert_ok(storage->ops->remove_tree(storage, ".hoodie", &test_err));
        hl_table_config_free(&config);
    }
}

static void a_rule_that_the_version_cannot_hold_makes_no_table(void **state)
{
    hl_table *table = NULL;
    hl_table_config config = new_config(5, true, HL_FILL_NULLS);
    assert_fails(hl_table_create(*state, &config, &table, &test_err), HL_BAD_OPTION, "version 6");
    config.version = 8;
    hl_names_add(&config.merge.ordering_fields, "seq");
    assert_fails(hl_table_create(*state, &config, &table, &test_err), HL_BAD_OPTION, "one ordering field");
    assert_fails(hl_table_load(*state, &table, &test_err), HL_NOT_FOUND, "not a Hudi table");
    hl_table_config_free(&config);
}

static void the_backup_stands_in_while_java_replaces_the_file(void **state)
{
    hl_table *table = NULL;
    put_file(*state, PROPERTIES, "hoodie.table.name=half\nhoodie.table.checksum=13");
    assert_fails(hl_table_load(*state, &table, &test_err), HL_CORRUPT, "hoodie.table.checksum");
    put_file(*state, PROPERTIES ".backup", "hoodie.table.name=whole");
    assert_ok(hl_table_load(*state, &table, &test_err));
    assert_string_equal(table->config.name, "whole");
    hl_table_free(table);
}

static void an_update_keeps_what_others_have_set_since(void **state)
{
    hl_table *table = table_with(*state, V6);
    hl_table_free(table_with(*state, V6 "theirs=1"));
    hl_properties changes = {0};
    hl_properties_set(&changes, "ours", "2");
    assert_ok(hl_table_update(table, &changes, &test_err));
    assert_string_equal(hl_properties_get(&table->config.properties, "theirs"), "1");
    assert_string_equal(hl_properties_get(&table->config.properties, "ours"), "2");

    hl_table_free(table_with(*state, V8));
    assert_fails(hl_table_update(table, &changes, &test_err), HL_CONFLICT, "from table version 6 to 8");
    hl_properties_free(&changes);
    hl_table_free(table);
}

static void what_a_write_would_leave_wrong_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"hoodie.table.version=4", "hoodie.table.version=4"},
        {V9 "hoodie.table.cdc.enabled=true", "hoodie.table.cdc.enabled"},
        {V6 "hoodie.compaction.payload.class=com.example.Sum", "com.example.Sum"},
        {V6, "schema on read"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        if (i == HL_COUNT(cases) - 1)
            put_empty_files(*state, ".hoodie/.schema", "1.schemacommit");
        hl_table *table = table_with(*state, cases[i][0]);
        assert_fails(hl_table_check_writable(table, &test_err), HL_UNSUPPORTED, cases[i][1]);
        hl_table_free(table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(payloads_and_modes_become_rules),
        storage_test(key_generators_are_known_under_every_spelling),
        storage_test(a_new_table_of_any_version_obeys_the_rule_it_was_given),
        storage_test(a_rule_that_the_version_cannot_hold_makes_no_table),
        storage_test(the_backup_stands_in_while_java_replaces_the_file),
        storage_test(an_update_keeps_what_others_have_set_since),
        storage_test(what_a_write_would_leave_wrong_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
