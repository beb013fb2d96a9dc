#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "demo_broker.h"
#include "demo_live.h"
#include "hoodlet/ingest.h"
#include "hoodlet/output.h"
#include "hoodlet/sql.h"
#include "hoodlet/unstable/generate.h"
#include "hoodlet/unstable/text.h"
#include "human.h"

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)
#define MESSAGES 300000
#define KEYS 100000
#define TOPIC "trips"
/* The broker keeps only the last 5 MB of a partition. */
#define PARTITIONS 32
#define MAX_RUNS 10000

typedef struct demo {
    hl_options *options;
    char table[PATH_MAX];
    char first_instant[32];
} demo;

/* `pairs` are names and values in turn, and end with NULL. */
static hl_status set_all(hl_options *options, const char *const *pairs, hl_error *err)
{
    hl_status status = HL_OK;
    for (; status == HL_OK && *pairs; pairs += 2)
        status = hl_options_set(options, pairs[0], pairs[1], err);
    return status;
}

/* Those above `path`. */
static hl_status make_folders(char *path, hl_error *err)
{
    for (char *end = path + 1; (end = strchr(end, '/')); end++) {
        *end = '\0';
        bool is_there = mkdir(path, 0777) == 0 || errno == EEXIST;
        if (!is_there)
            return cli_fail(err, HL_IO, "cannot make the folder %s: %s", path, strerror(errno));
        *end = '/';
    }
    return HL_OK;
}

/* Each run gets a folder of its own, because an earlier table may since have gained someone's data. */
static hl_status make_table_folder(const char *dir, char table[PATH_MAX], hl_error *err)
{
    size_t length = strlen(dir);
    if (!length || length > PATH_MAX - 32 || strstr(dir, "://"))
        return cli_fail(err, HL_BAD_OPTION, "the demo needs a folder on the local disk, not '%s'", dir);
    char *suffix = table + sprintf(table, "%s%s" TOPIC, dir, dir[length - 1] == '/' ? "" : "/");
    hl_status status = make_folders(table, err);
    for (int run = 1; status == HL_OK; run++) {
        if (run > 1)
            sprintf(suffix, "-%d", run);
        if (mkdir(table, 0777) == 0)
            break;
        if (errno != EEXIST || run == MAX_RUNS)
            status = cli_fail(err, HL_IO, "cannot make the folder %s: %s", table, strerror(errno));
    }
    return status;
}

/* As one word for a shell. */
static void print_word(const char *before, const char *word, const char *after)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    char *printable = hl_text_printable(word);
    const char *quote = printable[strspn(printable, plain)] ? "'" : "";
    printf("%s%s", before, quote);
    for (const char *at = printable; *at; at++)
        *at == '\'' ? fputs("'\\''", stdout) : putchar(*at);
    printf("%s%s", quote, after);
    free(printable);
}

static hl_status send_trips(const demo *self, hl_error *err)
{
    static const char *const settings[] = {
        "topic", TOPIC, "n", TEXT(MESSAGES), "keys", TEXT(KEYS), "deletes", "0.02", NULL,
    };
    printf("1. Sending %s JSON events to a Kafka broker inside this process:\n   %s taxi trips, then updates and "
           "deletes.\n\n",
           cli_count(MESSAGES).text, cli_count(KEYS).text);
    fflush(stdout);
    hl_status status = set_all(self->options, settings, err);
    return status == HL_OK ? hl_generate("trips", self->options, NULL, NULL, err) : status;
}

static bool show_progress(void *context, const hl_ingest_progress *progress)
{
    demo *self = context;
    const hl_ingest_commit *commit = progress->commit;
    if (commit) {
        if (progress->commits == 1)
            snprintf(self->first_instant, sizeof self->first_instant, "%s", commit->instant);
        cli_status_clear();
        printf("   commit %s  %s events  %9s in %s files\n", commit->instant, cli_count(commit->messages).text,
               cli_size(commit->bytes).text, cli_count(commit->files).text);
        fflush(stdout);
    }
    cli_progress((double)progress->messages / MESSAGES, "%s events", cli_count(progress->messages).text);
    return true;
}

static hl_status ingest_trips(demo *self, hl_error *err)
{
    static const char *const settings[] = {
        "type",
        "mor",
        "key",
        "uuid",
        "order-by",
        "ts",
        "partition-by",
        "city",
        "until-caught-up",
        "true",
        "max-offsets-per-trigger",
        "50000",
        "group",
        "",
        NULL,
    };
    print_word("2. Streaming them into the Hudi table ", self->table, ", with their offsets in each commit:\n\n");
    fflush(stdout);
    double start_s = cli_seconds();
    hl_status status = set_all(self->options, settings, err);
    if (status == HL_OK)
        status = hl_ingest(self->table, self->options, show_progress, self, err);
    cli_status_clear();
    double seconds = cli_seconds() - start_s;
    if (status == HL_OK)
        printf("\n   %s events in %s: %s a second.\n\n", cli_count(MESSAGES).text, cli_duration(seconds).text,
               cli_count((uint64_t)(MESSAGES / seconds / 1000) * 1000).text);
    return status;
}

static hl_status query(const demo *self, const char *statement, hl_error *err)
{
    printf("   %s\n\n", statement);
    fflush(stdout);
    hl_sql *sql;
    struct ArrowArrayStream rows;
    hl_status status = hl_sql_open(self->options, &sql, err);
    if (status == HL_OK)
        status = hl_sql_attach(sql, "trips", self->table, err);
    if (status == HL_OK)
        status = hl_sql_execute(sql, statement, &rows, err);
    if (status == HL_OK)
        status = hl_rows_print(&rows, self->options, STDOUT_FILENO, err);
    hl_sql_free(sql);
    putchar('\n');
    return status;
}

static hl_status query_trips(const demo *self, hl_error *err)
{
    static const char by_city[] =
        "select city, count(*) as trips, round(avg(fare), 2) as fare from trips group by city order by city";
    printf("3. Querying it. Each trip has one row, its latest, and deleted trips are gone:\n\n");
    hl_status status = hl_options_set(self->options, "output", "table", err);
    if (status == HL_OK)
        status = query(self, by_city, err);
    if (status == HL_OK)
        status = query(self, "select uuid, city, fare, status from trips order by ts desc limit 3", err);
    if (status == HL_OK)
        status = hl_options_set(self->options, "as-of", self->first_instant, err);
    if (status != HL_OK)
        return status;
    printf("4. Travelling back in time, to the first commit (--as-of %s):\n\n", self->first_instant);
    return query(self, by_city, err);
}

static void suggest_commands(const demo *self)
{
    const char *program = program_invocation_name;
    printf("The table stays, and Spark can read it. Try next:\n\n");
    print_word("   ", program, " sql -t trips=");
    print_word("", self->table, " 'select status, count(*) from trips group by status'\n");
    print_word("   ", program, " timeline ");
    print_word("", self->table, "\n");
    print_word("   ", program, " read ");
    print_word("", self->table, " --limit 5 --as-of ");
    printf("%s\n", self->first_instant);
    print_word("   ", program, " ingest --help\n");
    printf("\nTo watch a running pipeline on its status page, at http://127.0.0.1:9464/:\n\n");
    print_word("   ", program, " demo --metrics 9464\n");
}

static hl_status run(const cli_call *call, hl_error *err)
{
    demo self = {.options = call->options};
    cli_demo_broker *broker = NULL;
    if (!hl_options_get(self.options, "metrics"))
        cli_console_show_from(cli_is_on(call, "verbose") ? HL_LOG_DEBUG : HL_LOG_WARNING);
    hl_status status = make_table_folder(call->operands.count ? call->operands.items[0] : "demo", self.table, err);
    if (status == HL_OK)
        status = cli_demo_broker_start(&broker, err);
    if (status == HL_OK)
        status = cli_demo_broker_add_topic(broker, TOPIC, PARTITIONS, err);
    if (status == HL_OK)
        status = hl_options_set(self.options, "brokers", cli_demo_broker_address(broker), err);
    if (status == HL_OK && hl_options_get(self.options, "metrics")) {
        status = cli_demo_stream_on(self.table, TOPIC, self.options, err);
        cli_demo_broker_stop(broker);
        return status;
    }
    if (status == HL_OK)
        status = send_trips(&self, err);
    if (status == HL_OK)
        status = ingest_trips(&self, err);
    cli_demo_broker_stop(broker);
    if (status == HL_OK)
        status = query_trips(&self, err);
    if (status == HL_OK)
        suggest_commands(&self);
    return status;
}

const cli_command cli_demo_command = {
    .name = "demo",
    .operands = "[DIR]",
    .max_operands = 1,
    .flags = "metrics",
    .summary = "Stream made-up trips from a built-in broker into a table, and query it",
    .details = "It needs no Kafka and takes a few seconds. The table stays in DIR/trips, with `demo` as the default "
               "DIR; if that name is in use, it becomes trips-2, and so on. Nothing is ever deleted. With --metrics, "
               "trips keep coming until Ctrl-C, for the status page to show.",
    .examples = "hoodlet demo\n"
                "hoodlet demo --metrics 9464",
    .run = run,
};
