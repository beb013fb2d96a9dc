#include "base/option_table.h"

const hl_option_spec hl_query_options[] = {
    {.info = {0}},
};
