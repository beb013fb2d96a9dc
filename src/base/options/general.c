#include "base/option_table.h"

const hl_option_spec hl_general_options[] = {
    {{"memory", "general", "SIZE", "512MiB", NULL, "The most memory to use; what does not fit spills to TMPDIR"},
     .kind = HL_OPTION_BYTES,
     .min = 128 << 20},
    {{"threads", "general", "N", NULL, NULL, "Worker threads; by default one a core, as far as memory allows"},
     .kind = HL_OPTION_INTEGER,
     .min = 1,
     .max = 1024},
    {{"storage-timeout", "general", "DURATION", "2m", NULL, "How long to keep trying when S3 or HDFS stops answering"},
     .kind = HL_OPTION_DURATION},
    {{"lease", "general", "DURATION", "30s", NULL, "How long a silent writer keeps its locks"},
     .kind = HL_OPTION_DURATION,
     .min = 1000,
     .max = 86400000},
    {{"log-format", "general", "text|json", "text", NULL, "With json, each line on standard error is one JSON object"},
     .kind = HL_OPTION_CHOICE},
    {{"hoodie.base.path", "general", "TABLE", NULL, "path", "The table, when the command line names none"},
     .kind = HL_OPTION_TEXT},
    {.info = {0}},
};
