#include "base/option_table.h"

const hl_option_spec hl_service_options[] = {
    {.info = {0}},
};
