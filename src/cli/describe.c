#include <stdio.h>
#include <string.h>

#include "hoodlet/inspect.h"
#include "human.h"
#include "report.h"

#define STRUCT_OPENING "struct<"

enum {
    LABEL_WIDTH = 16,
    NAME_WIDTH = 30,
};

/* The first of `stops` outside backticks and brackets, or the end. */
static const char *skip_to(const char *at, const char *stops)
{
    bool is_quoted = false;
    for (int depth = 0; *at && (is_quoted || depth > 0 || !strchr(stops, *at)); at++) {
        is_quoted ^= *at == '`';
        if (!is_quoted)
            depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return at;
}

/* `fields` is Spark DDL, or the inside of a struct in it. A struct's fields go on lines of their own. */
static void print_tree(const char *fields, int indent)
{
    for (const char *name = fields; *name && *name != '>';) {
        const char *name_end = skip_to(name, " :");
        const char *type = name_end + (*name_end != '\0');
        const char *end = skip_to(type, ",>");
        const char *opening = memmem(type, (size_t)(end - type), STRUCT_OPENING, strlen(STRUCT_OPENING));
        int width = printf("%*s%.*s", indent, "", (int)(name_end - name), name);
        printf("%*s", width < NAME_WIDTH ? NAME_WIDTH - width : 1, "");
        if (opening) {
            const char *inside = opening + strlen(STRUCT_OPENING);
            const char *closing = skip_to(inside, ">");
            printf("%.*s%.*s\n", (int)(inside - 1 - type), type, closing < end ? (int)(end - closing - 1) : 0,
                   closing + 1);
            print_tree(inside, indent + 2);
        } else {
            printf("%.*s\n", (int)(end - type), type);
        }
        name = end + strspn(end, ", ");
    }
}

static void print_if_set(cli_row *row, const char *label, const char *column)
{
    if (cli_row_has(row, column))
        printf("%-*s%s\n", LABEL_WIDTH, label, cli_row_text(row, column));
}

static void print_count_if_any(const cli_row *row, const char *label, const char *column)
{
    if (cli_row_count(row, column) > 0)
        printf("%-*s%s\n", LABEL_WIDTH, label, cli_count(cli_row_count(row, column)).text);
}

static void print_files(const cli_row *row, const char *label, const char *count, const char *bytes)
{
    printf("%-*s%s (%s)\n", LABEL_WIDTH, label, cli_count(cli_row_count(row, count)).text,
           cli_size(cli_row_count(row, bytes)).text);
}

static void show(void *context, cli_row *row)
{
    (void)context;
    bool is_merge_on_read = strcmp(cli_row_text(row, "type"), "mor") == 0;
    print_if_set(row, "Table", "name");
    print_if_set(row, "Location", "location");
    printf("%-*s%s, table version %s\n", LABEL_WIDTH, "Type", is_merge_on_read ? "merge-on-read" : "copy-on-write",
           cli_count(cli_row_count(row, "table_version")).text);
    print_if_set(row, "Key", "key");
    print_if_set(row, "Ordered by", "order_by");
    print_if_set(row, "Partitioned by", "partition_by");
    printf("%-*s%s%s\n", LABEL_WIDTH, "Merge", cli_row_text(row, "merge"),
           cli_row_is_true(row, "partial_updates") ? ", with partial updates" : "");
    print_if_set(row, "Metadata table", "metadata_indexes");

    putchar('\n');
    print_count_if_any(row, "Partitions", "partitions");
    print_count_if_any(row, "File groups", "file_groups");
    print_files(row, "Base files", "base_files", "base_bytes");
    if (is_merge_on_read)
        print_files(row, "Log files", "log_files", "log_bytes");
    printf("%-*s%s\n", LABEL_WIDTH, "Last commit",
           cli_row_has(row, "last_commit") ? cli_row_text(row, "last_commit") : "none yet");
    print_count_if_any(row, "Pending", "pending_instants");
    print_if_set(row, "Kafka offsets", "kafka_offsets");
    print_if_set(row, "startingOffsets", "starting_offsets");
    if (cli_row_has(row, "lag")) {
        printf("%-*s%s  (%s)\n", LABEL_WIDTH, "Lag", cli_count(cli_row_count(row, "lag")).text,
               cli_row_text(row, "lag_by_partition"));
    }
    printf("%-*s%s\n", LABEL_WIDTH, "Locked by",
           cli_row_has(row, "lock_holder") ? cli_row_text(row, "lock_holder") : "nobody");

    if (cli_row_has(row, "schema")) {
        puts("\nColumns");
        print_tree(cli_row_text(row, "schema"), 2);
    }
}

static hl_status run(const cli_call *call, hl_error *err)
{
    struct ArrowArrayStream rows;
    hl_status status = hl_inspect_table(call->operands.items[0], call->options, &rows, err);
    return status == HL_OK ? cli_report_print(call, &rows, show, NULL, err) : status;
}

const cli_command cli_describe_command = {
    .name = "describe",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "kafka output",
    .summary = "Show a table's settings, columns, size, last commit, Kafka offsets and lag",
    .details = "It names the process that holds the table's lock, as a running stream does. Given --brokers, it asks "
               "Kafka how far behind the table is.",
    .examples = "hoodlet describe trips\n"
                "hoodlet describe trips --brokers localhost:9092\n"
                "hoodlet describe trips --output jsonl",
    .run = run,
};
