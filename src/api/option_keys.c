#include "base/foreign_keys.h"
#include "base/option_table.h"
#include "columns/result.h"

static void add_row(const char *key, hl_result *result)
{
    const hl_option_spec *spec = hl_option_find(key);
    hl_key_verdict verdict;
    const hl_key_rule *rule = spec ? NULL : hl_key_rule_find(key, &verdict);
    if (!spec && !rule)
        return;
    hl_buf flag = {0};
    hl_buf note = {0};
    if (spec && !strchr(spec->info.name, '.'))
        hl_buf_printf(&flag, "%s%s", spec->info.name[1] ? "--" : "-", spec->info.name);
    if (rule && rule->harmless)
        hl_buf_printf(&note, "unless it is %s: ", rule->harmless);
    hl_buf_append_text(&note, spec ? spec->info.help : rule->reason);

    hl_result_add_text(result, key);
    hl_result_add_text(result, spec ? "honoured" : hl_key_verdict_name(verdict));
    hl_result_add_text(result, hl_buf_text(&flag));
    hl_result_add_text(result, hl_buf_text(&note));
    hl_buf_free(&note);
    hl_buf_free(&flag);
}

void hl_option_keys(const char *text, struct ArrowArrayStream *out)
{
    static const hl_result_column columns[] = {
        {"key", HL_TYPE_STRING}, {"status", HL_TYPE_STRING}, {"flag", HL_TYPE_STRING}, {"note", HL_TYPE_STRING}};
    hl_result result = hl_result_make(columns, HL_COUNT(columns));
    hl_names keys = {0};
    hl_option_list_keys(&keys);
    hl_names_sort(&keys);
    for (size_t i = 0; i < keys.count; i++)
        if (!text || strcasestr(keys.items[i], text))
            add_row(keys.items[i], &result);
    /* Such as spark.serializer, which only a pattern covers. */
    if (text && result.rows.length == 0)
        add_row(text, &result);
    hl_names_free(&keys);
    hl_result_export(&result, out);
}
