#include "base/option_table.h"

const hl_option_spec hl_read_options[] = {
    {{"columns", "read", "A,B", NULL, NULL, "Only these columns, in this order"}, .kind = HL_OPTION_TEXT},
    {{"meta", "read", NULL, "false", NULL, "Put Hudi's five meta columns first"}, .kind = HL_OPTION_BOOLEAN},
    {{"limit", "read", "N", NULL, NULL, "Stop after this many rows"}, .kind = HL_OPTION_INTEGER},
    {{"follow", "read", NULL, "false", NULL, "Keep running, and print the rows that each new commit writes"},
     .kind = HL_OPTION_BOOLEAN},
    {.info = {0}},
};
