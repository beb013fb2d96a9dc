/* A properties file. Each entry is set as an option, and its value also goes to the parsers of single values. */

#include "base/options.h"

#include "base/time_pattern.h"
#include "stream/kafka/settings.h"
#include "table/timeline.h"
#include "targets.h"

static void parse_value(const hl_property *entry)
{
    hl_time_pattern *pattern = NULL;
    hl_written_time written;
    hl_buf text = {0};
    if (hl_time_pattern_compile(entry->value, &pattern, &fuzz_err) == HL_OK) {
        hl_time_pattern_format(pattern, INT64_C(1709310600123456), NULL, &text);
        (void)hl_time_pattern_parse(pattern, hl_buf_view(&text), &written);
        if (hl_time_pattern_parse(pattern, hl_view_of(entry->key), &written))
            hl_time_pattern_format(pattern, hl_written_time_to_utc(&written, NULL), NULL, &text);
    }
    hl_buf_free(&text);
    hl_time_pattern_free(pattern);

    hl_properties login = {0};
    hl_time time;
    hl_view zone = hl_view_of(entry->value);
    int32_t offset_seconds;
    (void)!hl_jaas_read(entry->value, &login, &fuzz_err);
    (void)!hl_time_parse_query(entry->value, &time, &fuzz_err);
    (void)hl_zone_take_offset(&zone, &offset_seconds);
    hl_properties_free(&login);
}

/* hoodie.properties is printed again whenever one key changes. */
static void check_printing_is_stable(const hl_properties *entries)
{
    hl_buf first = {0};
    hl_buf second = {0};
    hl_properties again = {0};
    hl_properties_print(entries, &first);
    HL_ASSERT(hl_properties_parse(hl_buf_view(&first), &again, &fuzz_err) == HL_OK);
    hl_properties_print(&again, &second);
    HL_ASSERT(again.count < entries->count || hl_view_equal(hl_buf_view(&first), hl_buf_view(&second)));
    hl_properties_free(&again);
    hl_buf_free(&second);
    hl_buf_free(&first);
}

void fuzz_options(hl_view input)
{
    hl_properties entries = {0};
    hl_options *options = hl_options_new();
    if (hl_properties_parse(input, &entries, &fuzz_err) == HL_OK)
        check_printing_is_stable(&entries);
    for (size_t i = 0; i < entries.count; i++) {
        (void)!hl_options_set(options, entries.items[i].key, entries.items[i].value, &fuzz_err);
        parse_value(&entries.items[i]);
    }
    hl_options_free(options);
    hl_properties_free(&entries);
}
