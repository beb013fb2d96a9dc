#include "base/option_table.h"

const hl_option_spec hl_service_options[] = {
    {{"compact-every", "service", "N", NULL, "hoodie.compact.inline.max.delta.commits",
      "Compact after this many commits; by default, each file group when its logs are large, many or old"},
     .kind = HL_OPTION_INTEGER,
     .min = 1},

    {{"dry-run", "upkeep", NULL, "false", NULL, "Show what would be done, and change nothing"},
     .kind = HL_OPTION_BOOLEAN},
    {.info = {0}},
};
