/* Streams trips from Kafka into a table, sums them up by city into a second table, and prints that one.
 *
 *   cc top_cities.c -o top_cities $(pkg-config --cflags --libs hoodlet)
 *   ./top_cities localhost:9092 trips */

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include <hoodlet/hoodlet.h>

/* `settings` holds keys and values in turn, and ends with NULL. */
static hl_status set_all(hl_options *options, const char *const *settings, hl_error *err)
{
    hl_status status = HL_OK;
    for (; status == HL_OK && *settings; settings += 2)
        status = hl_options_set(options, settings[0], settings[1], err);
    return status;
}

static hl_status ingest_trips(const char *brokers, const char *topic, hl_error *err)
{
    const char *settings[] = {"brokers", brokers, "topic",           topic,  "key", "uuid", "order-by", "ts",
                              "type",    "mor",   "until-caught-up", "true", NULL};
    hl_options *options = hl_options_new();
    hl_status status = set_all(options, settings, err);
    if (status == HL_OK)
        status = hl_ingest("trips", options, NULL, NULL, err);
    if (status == HL_OK)
        status = hl_upkeep_run("trips", options, HL_UPKEEP_COMPACT, NULL, err);
    hl_options_free(options);
    return status;
}

static hl_status sum_up(hl_error *err)
{
    hl_options *options = hl_options_new();
    hl_sql *sql = NULL;
    struct ArrowArrayStream rows;
    hl_status status = hl_options_set(options, "key", "city", err);
    if (status == HL_OK)
        status = hl_sql_open(options, &sql, err);
    if (status == HL_OK)
        status = hl_sql_attach(sql, "trips", "trips", err);
    if (status == HL_OK)
        status = hl_sql_execute(sql, "select city, count(*) as trips from trips group by city", &rows, err);
    if (status == HL_OK)
        status = hl_write("cities", options, &rows, NULL, err);
    if (status == HL_OK)
        status = hl_read("cities", options, &rows, err);
    if (status == HL_OK)
        status = hl_rows_print(&rows, options, STDOUT_FILENO, err);
    hl_sql_free(sql);
    hl_options_free(options);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s BROKERS TOPIC\n", argv[0]);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    hl_error err;
    if (ingest_trips(argv[1], argv[2], &err) == HL_OK && sum_up(&err) == HL_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
