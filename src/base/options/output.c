#include "base/option_table.h"

const hl_option_spec hl_output_options[] = {
    {{"output", "output", "table|jsonl|csv|parquet|arrow", NULL, NULL,
      "The format of the rows; by default table on a terminal, and jsonl anywhere else"},
     .kind = HL_OPTION_CHOICE},
    {.info = {0}},
};
