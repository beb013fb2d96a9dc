#include "write/merge_choice.h"

#include "base/log.h"
#include "base/options.h"

void hl_merge_choice_make(hl_table_config *config, const hl_options *options, bool says)
{
    hl_merge_rule *rule = &config->merge;
    if (!rule->is_unrecorded)
        return;
    rule->orders_base = hl_options_is(options, "merge", "event-time") && rule->ordering_fields.count;
    rule->fill = hl_options_boolean(options, "partial-updates") ? HL_FILL_NULLS : HL_FILL_NOTHING;
    if (says && (hl_options_get(options, "merge") || rule->fill != HL_FILL_NOTHING))
        hl_log(HL_LOG_INFO, "%s does not record its merge rule, so the options decide", config->name);
    else if (says && rule->ordering_fields.count)
        hl_log(
            HL_LOG_INFO,
            "%s does not record its merge rule, so the later write wins, as by default in Hudi 0.x; if its job names "
            "a payload class, give that or --merge",
            config->name);
}
