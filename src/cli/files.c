#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hoodlet/inspect.h"
#include "human.h"
#include "report.h"

#define GROUP_LINE "  %-40s %-17s %10s %5s %10s%s%s\n"
#define BLOCK_LINE "  %12s %10s  %-8s  %-17s %11s%s%s%s%s\n"

/* Sizes are counted in classes: under 64 KiB, and then each four times the one before. */
enum {
    SMALLEST_CLASS_BYTES = 64 * 1024,
    SIZE_CLASSES = 9,
    LONGEST_BAR = 40,
};

typedef struct page {
    char *heading; /* The partition or log file that the last line belonged to. */
    uint64_t groups[SIZE_CLASSES];
} page;

static void print_heading_if_new(page *self, const char *heading)
{
    if (self->heading && strcmp(self->heading, heading) == 0)
        return;
    free(self->heading);
    self->heading = strdup(heading);
    if (*heading)
        puts(heading);
}

static uint64_t class_limit(size_t size_class)
{
    return (uint64_t)SMALLEST_CLASS_BYTES << (2 * size_class);
}

static void show_group(void *context, cli_row *row)
{
    page *self = context;
    uint64_t base_bytes = cli_row_count(row, "base_bytes");
    uint64_t log_bytes = cli_row_count(row, "log_bytes");
    uint64_t logs = cli_row_count(row, "log_files");
    if (cli_row_is_first(row))
        printf(GROUP_LINE, "File group", "Slice", "Base file", "Logs", "Log size", "", "");
    print_heading_if_new(self, cli_row_text(row, "partition"));
    printf(GROUP_LINE, cli_row_text(row, "file_id"), cli_row_text(row, "base_instant"),
           cli_row_has(row, "base_file") ? cli_size(base_bytes).text : "-", logs ? cli_count(logs).text : "-",
           logs ? cli_size(log_bytes).text : "-", cli_row_has(row, "pending") ? "  pending " : "",
           cli_row_text(row, "pending"));
    size_t size_class = 0;
    while (size_class < SIZE_CLASSES - 1 && base_bytes + log_bytes >= class_limit(size_class))
        size_class++;
    self->groups[size_class]++;
}

static void print_distribution(const page *self)
{
    size_t first = SIZE_CLASSES;
    size_t end = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        if (self->groups[i] == 0)
            continue;
        first = first < i ? first : i;
        end = i + 1;
        most = most > self->groups[i] ? most : self->groups[i];
    }
    if (most == 0)
        return;
    puts("\nFile groups by size, logs included");
    for (size_t i = first; i < end; i++) {
        bool is_last = i == SIZE_CLASSES - 1;
        printf("  %-5s %8s %8s ", is_last ? "from" : "under", cli_size(class_limit(i - is_last)).text,
               cli_count(self->groups[i]).text);
        for (uint64_t bar = (self->groups[i] * LONGEST_BAR + most - 1) / most; bar > 0; bar--)
            putchar('#');
        putchar('\n');
    }
}

static void show_block(void *context, cli_row *row)
{
    if (cli_row_is_first(row))
        printf(BLOCK_LINE, "Offset", "Size", "Block", "Instant", "Records", "", "", "", "");
    print_heading_if_new(context, cli_row_text(row, "file"));
    printf(BLOCK_LINE, cli_count(cli_row_count(row, "offset")).text, cli_size(cli_row_count(row, "bytes")).text,
           cli_row_text(row, "type"), cli_row_text(row, "instant"),
           cli_row_has(row, "records") ? cli_count(cli_row_count(row, "records")).text : "",
           cli_row_has(row, "committed") && !cli_row_is_true(row, "committed") ? "  not committed" : "",
           cli_row_is_true(row, "partial") ? "  partial" : "", cli_row_has(row, "replaces") ? "  replaces " : "",
           cli_row_text(row, "replaces"));
}

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *table = call->operands.items[0];
    const char *log = call->operands.count > 1 ? call->operands.items[1] : NULL;
    struct ArrowArrayStream rows;
    page self = {0};
    hl_status status = log ? hl_inspect_log(table, call->options, log, &rows, err)
                           : hl_inspect_files(table, call->options, &rows, err);
    if (status == HL_OK)
        status = cli_report_print(call, &rows, log ? show_block : show_group, &self, err);
    if (status == HL_OK && !self.heading && cli_report_is_for_people(call))
        puts(log ? "No log blocks." : "No files.");
    print_distribution(&self);
    free(self.heading);
    return status;
}

const cli_command cli_files_command = {
    .name = "files",
    .operands = "TABLE [LOG|FILE_ID]",
    .min_operands = 1,
    .max_operands = 2,
    .flags = "as-of output",
    .summary = "List a table's file groups with their sizes, or the blocks of a log",
    .details = "Each file group is shown by its newest slice. With the name of a LOG file it lists that file's blocks, "
               "and with a FILE_ID those of all the logs in that group's slice.",
    .examples = "hoodlet files trips\n"
                "hoodlet files trips 7483a08a-02f1-4510-bc1d-1317924f4189-0",
    .run = run,
};
