#include <stdio.h>
#include <stdlib.h>

#include "console.h"
#include "hoodlet/catalog.h"
#include "human.h"

static void print_partitions(uint64_t count, const char *verb, const char **separator)
{
    if (!count)
        return;
    printf("%s%s partition%s %s", *separator, cli_count(count).text, count == 1 ? "" : "s", verb);
    *separator = ", ";
}

static void report(void *context, const hl_catalog_change *change)
{
    *(bool *)context = true;
    const char *first = change->is_created ? "created" : change->has_new_columns ? "columns changed" : "";
    printf("%s.%s: %s", change->database, change->table, first);
    const char *separator = *first ? ", " : "";
    print_partitions(change->partitions_added, "added", &separator);
    print_partitions(change->partitions_dropped, "dropped", &separator);
    puts(*separator ? "" : "up to date");
}

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *table = call->operands.items[0];
    bool has_columns = false;
    char *ddl = NULL;
    hl_status status = cli_is_on(call, "print")
                           ? hl_catalog_ddl(table, call->options, &ddl, err)
                           : hl_catalog_sync(table, call->options, &(hl_catalog_observer){report, &has_columns}, err);
    if (ddl && *ddl)
        fputs(ddl, stdout);
    else if (status == HL_OK && !has_columns)
        cli_warn("%s has no columns yet, so there is nothing to register", table);
    free(ddl);
    return status;
}

const cli_command cli_sync_command = {
    .name = "sync",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "catalog sync",
    .summary = "Register a table and its partitions in a Hive metastore",
    .details = "A table that is written with --hive-sync stays registered by itself, and remembers the metastore. This "
               "command compares every partition, changes nothing in the table, and may run beside a writer.",
    .examples = "hoodlet sync trips --hive-sync thrift://metastore:9083/lake\n"
                "hoodlet sync trips --print --hive-database lake",
    .run = run,
};
