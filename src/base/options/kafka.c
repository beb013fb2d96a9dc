#include "base/option_table.h"

const hl_option_spec hl_kafka_options[] = {
    {.info = {0}},
};
