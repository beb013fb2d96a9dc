#include <strings.h>

#include "table/config_file.h"

#define PAYLOAD_KEY "hoodie.compaction.payload.class"
#define OWN_PAYLOAD_KEY "hoodlet.payload.class" /* Java would refuse a job that differs from the other. */
#define MODE_KEY "hoodie.record.merge.mode"
#define STRATEGY_KEY "hoodie.record.merge.strategy.id"
#define OLD_STRATEGY_KEY "hoodie.compaction.record.merger.strategy"
#define ORDERING_KEY "hoodie.table.ordering.fields"
#define OLD_ORDERING_KEY "hoodie.table.precombine.field"
#define PARTIAL_KEY "hoodie.table.partial.update.mode"
#define MERGE_PROPERTY "hoodie.record.merge.property."

/* Before version 8 the first is only "the default merger", and goes with any payload. */
#define EVENT_TIME_STRATEGY "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5"
#define COMMIT_TIME_STRATEGY "ce9acb64-bde0-424c-9b91-f6ebba25356d"
#define PAYLOAD_STRATEGY "00000000-0000-0000-0000-000000000000"

#define MODEL "org.apache.hudi.common.model."

typedef struct payload {
    const char *class_name;
    bool orders_base;
    hl_fill fill;
    bool is_merge_mode; /* Hudi 1.x runs a merge mode in its place. */
    const char *delete_field;
    const char *delete_marker;
    const char *ordering_fields; /* If the class ignores the table's. */
} payload;

/* For a new table, the first that fits is chosen. */
static const payload payloads[] = {
    {MODEL "OverwriteWithLatestAvroPayload", .is_merge_mode = true},
    {MODEL "DefaultHoodieRecordPayload", .orders_base = true, .is_merge_mode = true},
    {MODEL "OverwriteNonDefaultsWithLatestAvroPayload", .fill = HL_FILL_NULLS},
    {MODEL "PartialUpdateAvroPayload", .orders_base = true, .fill = HL_FILL_NULLS},
    {MODEL "EventTimeAvroPayload", .orders_base = true, .is_merge_mode = true},
    {MODEL "AWSDmsAvroPayload", .delete_field = "Op", .delete_marker = "D"},
    {"org.apache.hudi.payload.AWSDmsAvroPayload", .delete_field = "Op", .delete_marker = "D"},
    {MODEL "debezium.PostgresDebeziumAvroPayload", .orders_base = true, .fill = HL_FILL_UNAVAILABLE,
     .delete_field = "_change_operation_type", .delete_marker = "d", .ordering_fields = "_event_lsn"},
    {MODEL "debezium.MySqlDebeziumAvroPayload", .orders_base = true, .delete_field = "_change_operation_type",
     .delete_marker = "d", .ordering_fields = "_event_bin_file,_event_pos"},
    {"com.uber.hoodie.common.model.HoodieAvroPayload", .ordering_fields = ""},
    {MODEL "HoodieAvroPayload", .ordering_fields = ""},
    {"org.apache.hudi.OverwriteWithLatestAvroPayload", .is_merge_mode = true},
    {"com.uber.hoodie.OverwriteWithLatestAvroPayload", .is_merge_mode = true},
};

static const payload *find_payload(const char *class_name)
{
    for (size_t i = 0; class_name && i < HL_COUNT(payloads); i++)
        if (strcmp(payloads[i].class_name, class_name) == 0)
            return &payloads[i];
    return NULL;
}

static bool is(const char *value, const char *wanted)
{
    return value && strcasecmp(value, wanted) == 0;
}

static const char *either(const hl_table_config *config, const char *key, const char *other_key)
{
    const char *value = hl_config_text(config, key);
    return value ? value : hl_config_text(config, other_key);
}

static char *find_unsupported(const hl_table_config *config)
{
    const char *strategy_key = hl_config_text(config, STRATEGY_KEY) ? STRATEGY_KEY : OLD_STRATEGY_KEY;
    const char *strategy = hl_config_text(config, strategy_key);
    const char *class_name = hl_config_text(config, PAYLOAD_KEY);
    const char *mode = hl_config_text(config, MODE_KEY);
    if (strategy && !is(strategy, EVENT_TIME_STRATEGY) && !is(strategy, COMMIT_TIME_STRATEGY) &&
        !is(strategy, PAYLOAD_STRATEGY))
        return hl_format("%s=%s", strategy_key, strategy);
    if (class_name && !find_payload(class_name))
        return hl_format(PAYLOAD_KEY "=%s", class_name);
    if (mode && !class_name && !is(mode, "EVENT_TIME_ORDERING") && !is(mode, "COMMIT_TIME_ORDERING"))
        return hl_format(MODE_KEY "=%s", mode);
    return NULL;
}

/* Version 9 says with properties what payload classes did. */
static void interpret_merge_properties(const hl_table_config *config, hl_merge_rule *rule)
{
    const char *partial = hl_config_text(config, PARTIAL_KEY);
    if (is(partial, "IGNORE_DEFAULTS"))
        rule->fill = HL_FILL_NULLS;
    else if (is(partial, "FILL_UNAVAILABLE") || is(partial, "IGNORE_MARKERS"))
        rule->fill = HL_FILL_UNAVAILABLE;
    else if (partial && !is(partial, "NONE") && !rule->unsupported)
        rule->unsupported = hl_format(PARTIAL_KEY "=%s", partial);

    const char *field = either(config, MERGE_PROPERTY "hoodie.payload.delete.field", "hoodie.payload.delete.field");
    const char *marker = either(config, MERGE_PROPERTY "hoodie.payload.delete.marker", "hoodie.payload.delete.marker");
    if (field && marker && !rule->delete_field) {
        rule->delete_field = hl_text_copy(field);
        rule->delete_marker = hl_text_copy(marker);
    }
}

void hl_merge_rule_interpret(hl_table_config *config)
{
    hl_merge_rule *rule = &config->merge;
    bool is_0x = config->version < HL_FIRST_LAYOUT_2_VERSION;
    const char *mode = hl_config_text(config, MODE_KEY);
    const char *ordering = either(config, ORDERING_KEY, OLD_ORDERING_KEY);
    const char *class_name = either(config, PAYLOAD_KEY, is_0x ? OWN_PAYLOAD_KEY : PAYLOAD_KEY);
    const payload *stock = find_payload(class_name);
    bool has_plain_mode = is(mode, "EVENT_TIME_ORDERING") || is(mode, "COMMIT_TIME_ORDERING");

    if (stock && (is_0x || !has_plain_mode || !stock->is_merge_mode)) {
        rule->orders_base = stock->orders_base;
        rule->orders_logs = stock->orders_base || is_0x || !stock->is_merge_mode;
        rule->fill = stock->fill;
        rule->delete_field = hl_text_copy(stock->delete_field);
        rule->delete_marker = hl_text_copy(stock->delete_marker);
        ordering = stock->ordering_fields ? stock->ordering_fields : ordering;
    } else if (has_plain_mode) {
        rule->orders_base = rule->orders_logs = is(mode, "EVENT_TIME_ORDERING");
    } else {
        rule->orders_logs = true;
        rule->orders_base = !is_0x;
        rule->is_unrecorded = is_0x && !class_name;
    }
    hl_names_split(ordering, ',', &rule->ordering_fields);
    if (rule->ordering_fields.count == 0)
        rule->orders_base = rule->orders_logs = false;
    rule->has_weak_deletes = is_0x;
    rule->unsupported = find_unsupported(config);
    interpret_merge_properties(config, rule);
}

static hl_status check_spellable(const hl_table_config *config, bool is_ordered, hl_error *err)
{
    const hl_merge_rule *rule = &config->merge;
    if (rule->ordering_fields.count > 1 && config->version < 9)
        return hl_fail(err, HL_BAD_OPTION, "table version %d takes one ordering field; several need version 9",
                       config->version);
    if (rule->fill == HL_FILL_NULLS && is_ordered && config->version < 6)
        return hl_fail(err, HL_BAD_OPTION,
                       "partial updates with an ordering field need table version 6 or later: Hudi 0.12 has none");
    if (rule->fill == HL_FILL_UNAVAILABLE && config->version < 9)
        return hl_fail(err, HL_BAD_OPTION, "keeping Debezium's unavailable values needs table version 9");
    return HL_OK;
}

static void spell_version_9(const hl_merge_rule *rule, bool is_ordered, hl_properties *out)
{
    hl_properties_set(out, MODE_KEY, is_ordered ? "EVENT_TIME_ORDERING" : "COMMIT_TIME_ORDERING");
    if (rule->fill == HL_FILL_NULLS)
        hl_properties_set(out, PARTIAL_KEY, "IGNORE_DEFAULTS");
    if (rule->fill == HL_FILL_UNAVAILABLE) {
        hl_properties_set(out, PARTIAL_KEY, "FILL_UNAVAILABLE");
        hl_properties_set(out, MERGE_PROPERTY "hoodie.write.partial.update.unavailable.value",
                          "__debezium_unavailable_value");
    }
}

static const payload *choose_payload(bool is_ordered, hl_fill fill)
{
    const payload *chosen = payloads;
    while (chosen->orders_base != is_ordered || chosen->fill != fill)
        chosen++;
    return chosen;
}

void hl_merge_rule_remember(const hl_merge_rule *rule, hl_properties *out)
{
    if (rule->is_unrecorded && (rule->orders_base || rule->fill == HL_FILL_NULLS))
        hl_properties_set(out, OWN_PAYLOAD_KEY, choose_payload(rule->orders_base, rule->fill)->class_name);
}

static void spell_payload(const hl_table_config *config, bool is_ordered, hl_properties *out)
{
    const payload *chosen = choose_payload(is_ordered, config->merge.fill);
    hl_properties_set(out, PAYLOAD_KEY, chosen->class_name);
    if (config->version == 6)
        hl_properties_set(out, OLD_STRATEGY_KEY, EVENT_TIME_STRATEGY);
    if (config->version < HL_FIRST_LAYOUT_2_VERSION)
        return;
    if (chosen->is_merge_mode) {
        hl_properties_set(out, MODE_KEY, is_ordered ? "EVENT_TIME_ORDERING" : "COMMIT_TIME_ORDERING");
        hl_properties_set(out, STRATEGY_KEY, is_ordered ? EVENT_TIME_STRATEGY : COMMIT_TIME_STRATEGY);
    } else {
        hl_properties_set(out, MODE_KEY, "CUSTOM");
        hl_properties_set(out, STRATEGY_KEY, PAYLOAD_STRATEGY);
    }
}

hl_status hl_merge_rule_spell(const hl_table_config *config, hl_properties *out, hl_error *err)
{
    const hl_merge_rule *rule = &config->merge;
    bool is_ordered = rule->orders_base && rule->ordering_fields.count > 0;
    hl_status status = check_spellable(config, is_ordered, err);
    if (status != HL_OK)
        return status;
    if (config->version >= 9)
        spell_version_9(rule, is_ordered, out);
    else
        spell_payload(config, is_ordered, out);

    /* A payload class orders log records by any ordering field that the table has, whatever its name promises. */
    bool runs_payload = config->version < 8 || (config->version == 8 && rule->fill != HL_FILL_NOTHING);
    if (is_ordered || (rule->ordering_fields.count > 0 && !runs_payload)) {
        char *fields = hl_names_join(&rule->ordering_fields, ",");
        hl_properties_set(out, config->version >= 9 ? ORDERING_KEY : OLD_ORDERING_KEY, fields);
        free(fields);
    }
    return HL_OK;
}
