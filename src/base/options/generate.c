#include "base/option_table.h"

const hl_option_spec hl_generate_options[] = {
    {{"n", "generate", "N", "10", NULL, "How many messages to make"}, .kind = HL_OPTION_INTEGER},
    {{"keys", "generate", "K", NULL, NULL, "Use each of K keys once, then update them at random; else all are new"},
     .kind = HL_OPTION_INTEGER,
     .min = 1},
    {{"deletes", "generate", "FRACTION", NULL, NULL, "The share of messages with _hoodie_is_deleted set"},
     .kind = HL_OPTION_FRACTION},
    {{"seed", "generate", "S", "0", NULL, "The same seed gives the same messages; a higher one starts days later"},
     .kind = HL_OPTION_INTEGER},
    {{"rate", "generate", "R", NULL, NULL, "Messages a second; by default as fast as possible"},
     .kind = HL_OPTION_INTEGER,
     .min = 1},
    {{"schema-id", "generate", "ID", NULL, NULL, "Frame Avro messages with this id, as a schema registry's clients do"},
     .kind = HL_OPTION_INTEGER,
     .max = INT32_MAX},
    {{"print-schema", "generate", NULL, "false", NULL, "Print the messages' schema instead, as --schema takes it"},
     .kind = HL_OPTION_BOOLEAN},
    {.info = {0}},
};
