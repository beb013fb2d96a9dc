#include "upkeep.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    static const cli_service service = {
        HL_UPKEEP_CLUSTER, "cluster", "clustering", "clustered", "file group", "there is nothing to cluster",
    };
    /* The flag outranks an order for clustering that the table remembers. */
    const char *sort_by = hl_options_get(call->options, "sort-by");
    hl_status status =
        sort_by ? hl_options_set(call->options, "hoodie.clustering.plan.strategy.sort.columns", sort_by, err) : HL_OK;
    return status == HL_OK ? cli_run_service(call, &service, err) : status;
}

const cli_command cli_cluster_command = {
    .name = "cluster",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "dry-run sort-by cluster-file-size cluster-below cluster-partitions max-file-size compression "
             "drop-metadata-indexes",
    .summary = "Merge small files into large ones, sorted if you like",
    .details = "With --sort-by it rewrites files of any size, so that queries which filter on those fields skip most "
               "of them. Rows keep their commit times.",
    .examples = "hoodlet cluster trips --dry-run\n"
                "hoodlet cluster trips --sort-by rider,ts --cluster-partitions chennai",
    .run = run,
};
