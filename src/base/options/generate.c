#include "base/option_table.h"

const hl_option_spec hl_generate_options[] = {
    {.info = {0}},
};
