#include "base/option_table.h"

const hl_option_spec hl_output_options[] = {
    {{"output", "output", "table|jsonl|csv|parquet|arrow", NULL, NULL,
      "The format of the rows; by default table on a terminal, and jsonl anywhere else"},
     .kind = HL_OPTION_CHOICE},
    {{"max-rows", "output", "N", NULL, NULL,
      "How many first and last rows a table shows, 0 for all; by default 40 on a terminal"},
     .kind = HL_OPTION_INTEGER,
     .max = 100000},
    {.info = {0}},
};
