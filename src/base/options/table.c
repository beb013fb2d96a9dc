#include "base/option_table.h"

const hl_option_spec hl_table_options[] = {
    {.info = {0}},
};
