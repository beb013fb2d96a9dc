#include "stream/samples.h"

#include "base/calendar.h"
#include "base/options.h"
#include "columns/value_text.h"

#define FIRST_DAY_MS INT64_C(1709251200000) /* 2024-03-01 */
#define MS_PER_DAY INT64_C(86400000)
#define PICK(samples, choices) ((choices)[below((samples), HL_COUNT(choices))])

typedef struct hl_sample_kind {
    const char *name;
    bool is_json;
    const char *before_key;
    void (*append_key)(const hl_samples *samples, uint64_t key, hl_buf *out);
    void (*append_rest)(hl_samples *samples, uint64_t key, hl_buf *out);
    const char *schema;
} hl_sample_kind;

static uint64_t below(hl_samples *samples, uint64_t limit)
{
    return hl_random_below(&samples->random, limit);
}

/* For what never changes about a key. */
static hl_random random_of_key(const hl_samples *samples, uint64_t key)
{
    hl_random seeder = {key ^ samples->key_salt};
    return (hl_random){hl_random_next(&seeder)};
}

static void append_digits(hl_buf *out, uint64_t value, size_t width)
{
    char *digits = hl_buf_extend(out, width);
    for (; width--; value /= 10)
        digits[width] = (char)('0' + value % 10);
}

static void append_number(hl_buf *out, const char *before, uint64_t value)
{
    hl_buf_append_text(out, before);
    hl_print_integer((int64_t)value, out);
}

static void append_word(hl_buf *out, const char *before, const char *word)
{
    hl_buf_append_text(out, before);
    hl_buf_append_text(out, word);
}

static void append_money(hl_buf *out, const char *before, uint64_t cents)
{
    append_number(out, before, cents / 100);
    hl_buf_append_byte(out, '.');
    append_digits(out, cents % 100, 2);
}

static void append_uuid(const hl_samples *samples, uint64_t key, hl_buf *out)
{
    hl_random random = random_of_key(samples, key);
    uint64_t high = hl_random_next(&random);
    hl_uuid_from_bits(high, hl_random_next(&random), hl_buf_reserve(out, HL_UUID_LENGTH + 1));
    out->size += HL_UUID_LENGTH;
}

static void append_coordinate(hl_samples *samples, const char *before, const char *leading_digits, hl_buf *out)
{
    append_word(out, before, leading_digits);
    append_digits(out, hl_random_next(&samples->random), 13);
}

static void append_trip(hl_samples *samples, uint64_t key, hl_buf *out)
{
    static const struct {
        const char *name, *latitude, *longitude;
        uint64_t fare_range_cents;
    } cities[] = {{"amsterdam", "52.3", "4.8", 6000},
                  {"chennai", "13.0", "80.2", 1500},
                  {"san_francisco", "37.7", "-122.4", 8000},
                  {"sao_paulo", "-23.5", "-46.6", 3000}};
    static const char *const statuses[] = {"requested", "driving", "completed", "completed", "completed", "cancelled"};
    size_t city = random_of_key(samples, key).state % HL_COUNT(cities);

    append_number(out, "\",\"ts\":", (uint64_t)samples->start_ms + samples->made);
    hl_buf_append_text(out, ",\"rider\":\"rider-");
    append_digits(out, below(samples, 1000000), 6);
    hl_buf_append_text(out, "\",\"driver\":\"driver-");
    append_digits(out, below(samples, 10000), 4);
    append_coordinate(samples, "\",\"begin_lat\":", cities[city].latitude, out);
    append_coordinate(samples, ",\"begin_lon\":", cities[city].longitude, out);
    append_coordinate(samples, ",\"end_lat\":", cities[city].latitude, out);
    append_coordinate(samples, ",\"end_lon\":", cities[city].longitude, out);
    append_money(out, ",\"fare\":", 250 + below(samples, cities[city].fare_range_cents));
    append_word(out, ",\"city\":\"", cities[city].name);
    append_word(out, "\",\"status\":\"", PICK(samples, statuses));
    hl_buf_append_byte(out, '"');
}

static void append_order(hl_samples *samples, uint64_t key, hl_buf *out)
{
    static const char *const countries[] = {"BR", "DE", "IN", "JP", "US"};
    static const char *const statuses[] = {"placed", "paid", "shipped", "delivered"};
    static const char *const tags[] = {"", "\"gift\"", "\"express\"", "\"gift\",\"express\""};
    uint64_t customer = random_of_key(samples, key).state % 100000;
    int64_t time_ms = samples->start_ms + (int64_t)samples->made;

    append_number(out, "\",\"ts\":", (uint64_t)time_ms);
    hl_buf_append_text(out, ",\"updated_at\":\"");
    hl_print_timestamp(time_ms * 1000, out);
    append_word(out, "Z\",\"status\":\"", PICK(samples, statuses));
    append_number(out, "\",\"customer\":{\"id\":", customer);
    append_number(out, ",\"email\":\"customer", customer);
    append_word(out, "@example.com\",\"country\":\"", countries[customer % HL_COUNT(countries)]);
    hl_buf_append_text(out, "\"},\"items\":[");
    uint64_t total_cents = 0;
    for (uint64_t left = 1 + below(samples, 4); left--;) {
        uint64_t quantity = 1 + below(samples, 5);
        uint64_t product = below(samples, 5000);
        uint64_t price_cents = 199 + product * 7919 % 20000;
        append_number(out, "{\"sku\":\"sku-", product);
        append_number(out, "\",\"quantity\":", quantity);
        append_money(out, ",\"price\":", price_cents);
        hl_buf_append_text(out, left ? "}," : "}");
        total_cents += quantity * price_cents;
    }
    append_money(out, "],\"total\":", total_cents);
    append_word(out, ",\"tags\":[", PICK(samples, tags));
    hl_buf_append_byte(out, ']');
}

/* Private addresses: 10.0.0.0/8, and IPv6 once those run out. */
static void append_client_address(const hl_samples *samples, uint64_t key, hl_buf *out)
{
    (void)samples;
    if (key >> 24) {
        hl_buf_append_text(out, "fd00:");
        for (int shift = 48; shift >= 0; shift -= 16)
            hl_buf_printf(out, ":%x", (unsigned)(key >> shift & 0xffff));
        return;
    }
    append_number(out, "10.", key >> 16);
    append_number(out, ".", key >> 8 & 0xff);
    append_number(out, ".", key & 0xff);
}

static void append_lookup(hl_samples *samples, uint64_t key, hl_buf *out)
{
    static const char *const hosts[] = {"www", "mail", "api", "cdn", "login", "news"};
    static const char *const domains[] = {".example.com|", ".example.org|", ".example.net|"};
    static const char *const query_types[] = {"1", "1", "1", "5", "15", "28"};
    static const char *const authorities[] = {"", "", "ns1.example.org"};
    static const char *const notes[] = {"", "", "cached"};
    (void)key;

    append_word(out, "|", PICK(samples, hosts));
    hl_buf_append_text(out, PICK(samples, domains));
    hl_civil_time time = hl_civil_from_micros((samples->start_ms + (int64_t)samples->made) * 1000);
    const int parts[] = {time.year / 100, time.year, time.month, time.day, time.hour, time.minute, time.second};
    for (size_t i = 0; i < HL_COUNT(parts); i++)
        append_digits(out, (uint64_t)parts[i], 2);
    append_number(out, "|203.0.113.", 1 + below(samples, 254));
    append_word(out, below(samples, 20) ? "|0|" : "|3|", PICK(samples, query_types));
    append_word(out, "|", PICK(samples, authorities));
    append_word(out, "|", PICK(samples, notes));
    append_number(out, "|198.51.100.", 53 + below(samples, 2));
}

static const hl_sample_kind kinds[] = {
    {"trips", true, "{\"uuid\":\"", append_uuid, append_trip,
     "uuid string, ts long, rider string, driver string, begin_lat double, begin_lon double, end_lat double, "
     "end_lon double, fare double, city string, status string"},
    {"orders", true, "{\"order_id\":\"", append_uuid, append_order,
     "order_id string, ts long, updated_at timestamp, status string, "
     "customer struct<id:long,email:string,country:string>, "
     "items array<struct<sku:string,quantity:long,price:decimal(10,2)>>, total decimal(10,2), tags array<string>"},
    {"dns", false, "", append_client_address, append_lookup,
     "client_ip string, domain string, time string, target_ip string, rcode string, query_type string, "
     "authority_record string, add_msg string, dns_ip string"},
};

hl_status hl_samples_init(hl_samples *samples, const char *kind, const hl_options *options, hl_error *err)
{
    int64_t seed = hl_options_number(options, "seed");
    *samples = (hl_samples){
        .random = {(uint64_t)seed},
        .key_count = (uint64_t)hl_options_number(options, "keys"),
        .start_ms = FIRST_DAY_MS + seed % 100000 * MS_PER_DAY,
        .has_deletes = hl_options_get(options, "deletes") != NULL,
        .delete_fraction = hl_options_fraction(options, "deletes"),
    };
    /* A fixed set of keys is the same for every seed, so that a second run updates the rows of the first. */
    if (!samples->key_count)
        samples->key_salt = hl_random_next(&samples->random);
    for (size_t i = 0; i < HL_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, kind) == 0)
            samples->kind = &kinds[i];
    if (!samples->kind)
        return hl_fail(err, HL_BAD_OPTION, "cannot generate '%s': the kinds are trips, orders and dns", kind);
    if (samples->has_deletes && !samples->kind->is_json)
        return hl_fail(err, HL_BAD_OPTION, "--deletes does not go with %s, whose lines have no field for it", kind);
    return HL_OK;
}

const char *hl_samples_name(const hl_samples *samples)
{
    return samples->kind->name;
}

bool hl_samples_are_json(const hl_samples *samples)
{
    return samples->kind->is_json;
}

const char *hl_samples_schema(const hl_samples *samples)
{
    return samples->kind->schema;
}

hl_view hl_samples_next(hl_samples *samples, hl_buf *out)
{
    const hl_sample_kind *kind = samples->kind;
    bool is_update = samples->key_count && samples->made >= samples->key_count;
    uint64_t key = is_update ? below(samples, samples->key_count) : samples->made;

    hl_buf_append_text(out, kind->before_key);
    size_t key_start = out->size;
    kind->append_key(samples, key, out);
    size_t key_size = out->size - key_start;
    kind->append_rest(samples, key, out);
    if (samples->has_deletes) {
        bool is_deleted = (double)(hl_random_next(&samples->random) >> 11) * 0x1p-53 < samples->delete_fraction;
        append_word(out, ",\"_hoodie_is_deleted\":", is_deleted ? "true" : "false");
    }
    if (kind->is_json)
        hl_buf_append_byte(out, '}');
    samples->made++;
    return hl_view_at(out->data + key_start, key_size);
}
