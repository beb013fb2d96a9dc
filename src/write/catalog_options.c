#include "write/catalog_options.h"

#include "base/log.h"

#define SCHEME "thrift://"
#define DEFAULT_PORT "9083"
#define ENABLE "hoodie.datasource.meta.sync.enable"
#define OLD_ENABLE HL_OPTION_HIVE_SYNC "enable"
#define URIS HL_OPTION_HIVE_SYNC "metastore.uris"
#define MODE HL_OPTION_HIVE_SYNC "mode"
#define JDBC_URL HL_OPTION_HIVE_SYNC "jdbcurl"

static bool parse_uri(const char *uri, hl_catalog_address *out)
{
    if (!hl_text_starts_with(uri, SCHEME))
        return false;
    const char *host = uri + strlen(SCHEME);
    bool is_ipv6 = *host == '[';
    host += is_ipv6;
    size_t host_size = strspn(host, is_ipv6 ? "0123456789abcdefABCDEF:." : HL_CATALOG_NAME_CHARACTERS ".-");
    const char *at = host + host_size;
    if (host_size == 0 || (is_ipv6 && *at++ != ']'))
        return false;
    hl_view port = hl_view_of(DEFAULT_PORT);
    if (*at == ':') {
        port = hl_view_at(at + 1, strspn(at + 1, "0123456789"));
        at = port.data + port.size;
    }
    int64_t number;
    if (!hl_parse_int64(port, &number) || number < 1 || number > UINT16_MAX || (*at && *at != '/'))
        return false;
    hl_vec_push(&out->hosts, hl_text_of_view(hl_view_at(host, host_size)));
    hl_vec_push(&out->ports, hl_text_of_view(port));
    if (*at && at[1]) {
        free(out->database);
        out->database = hl_text_copy(at + 1);
    }
    return true;
}

hl_status hl_catalog_address_parse(const char *text, hl_catalog_address *out, hl_error *err)
{
    *out = (hl_catalog_address){0};
    hl_names uris = {0};
    hl_names_split(text, ',', &uris);
    bool is_good = uris.count > 0;
    for (size_t i = 0; is_good && i < uris.count; i++)
        is_good = parse_uri(uris.items[i], out);
    hl_names_free(&uris);
    /* The text is not repeated, since a URL of another kind may hold a password. */
    return is_good
               ? HL_OK
               : hl_fail(err, HL_BAD_OPTION,
                         "the Hive metastore's address must be thrift://HOST:PORT[/DATABASE], as in "
                         "hive.metastore.uris%s",
                         hl_text_starts_with(text, "jdbc:") ? "; a JDBC URL names HiveServer2, another server" : "");
}

void hl_catalog_address_free(hl_catalog_address *address)
{
    hl_names_free(&address->hosts);
    hl_names_free(&address->ports);
    free(address->database);
    address->database = NULL;
}

hl_status hl_catalog_option_lines(const hl_options *options, const char *name, hl_properties *out, hl_error *err)
{
    hl_names lines = {0};
    hl_names_split(hl_options_get(options, name), '\n', &lines);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *equals = strchrnul(line, '=');
        char *key = hl_text_of_view(hl_view_trim(hl_view_at(line, (size_t)(equals - line))));
        char *value = hl_text_of_view(hl_view_trim(hl_view_of(equals + (*equals != '\0'))));
        if (*key && *equals)
            hl_properties_set(out, key, value);
        else
            status = hl_fail(err, HL_BAD_OPTION, "line %zu of %s is not KEY=VALUE", i + 1, name);
        free(key);
        free(value);
    }
    hl_names_free(&lines);
    return status;
}

/* Java would fall back on hive-site.xml and then on localhost, which is a guess that we do not make. */
static hl_status take_address_of_job(hl_options *options, hl_error *err)
{
    const char *uris = hl_options_get(options, URIS);
    const char *mode = hl_options_get(options, MODE);
    mode = !mode && !uris && hl_options_get(options, JDBC_URL) ? "jdbc" : mode;
    bool is_hms = !mode || strcmp(mode, "hms") == 0;
    if (hl_options_is(options, MODE, "glue"))
        return hl_fail(err, HL_BAD_OPTION, MODE " is glue, but Hoodlet syncs only to a Hive metastore");
    if (!uris && !is_hms)
        return hl_fail(
            err, HL_BAD_OPTION,
            "Hive sync in %s mode sends SQL to Hive, which Hoodlet cannot. Give the metastore's own address, "
            "which is hive.metastore.uris in hive-site.xml, as --hive-sync thrift://HOST:9083; or turn sync "
            "off, and run what `hoodlet sync TABLE --print` prints",
            mode);
    if (!uris)
        return hl_fail(
            err, HL_BAD_OPTION,
            "Hive sync is turned on, but no metastore is named: give --hive-sync thrift://HOST:9083, or " URIS);
    if (!is_hms)
        hl_log(HL_LOG_WARNING, MODE " is %s, but Hoodlet calls the metastore itself, as hms does", mode);
    hl_properties_set(&options->values, "hive-sync", uris);
    return HL_OK;
}

static hl_status split_address(hl_options *options, hl_error *err)
{
    const char *given = hl_options_get(options, "hive-sync");
    if (!given || strcmp(given, "off") == 0)
        return HL_OK;
    hl_catalog_address address;
    hl_status status = hl_catalog_address_parse(given, &address, err);
    hl_buf uris = {0};
    for (size_t i = 0; i < address.hosts.count; i++)
        hl_buf_printf(&uris, strchr(address.hosts.items[i], ':') ? "%s" SCHEME "[%s]:%s" : "%s" SCHEME "%s:%s",
                      i ? "," : "", address.hosts.items[i], address.ports.items[i]);
    hl_properties_set(&options->values, "hive-sync", hl_buf_text(&uris));
    hl_properties_set(&options->values, ENABLE, "true");
    if (address.database)
        hl_properties_set(&options->values, "hive-database", address.database);
    hl_buf_free(&uris);
    hl_catalog_address_free(&address);
    return status;
}

static hl_status check_name(const hl_options *options, const char *option, const char *what, hl_error *err)
{
    const char *name = hl_options_get(options, option);
    if (name && name[strspn(name, HL_CATALOG_NAME_CHARACTERS)])
        return hl_fail(err, HL_BAD_OPTION, "'%.200s' cannot name a Hive %s: only letters, digits and _ can", name,
                       what);
    return HL_OK;
}

static bool is_turned_on(const hl_options *options)
{
    return hl_options_boolean(options, ENABLE) || hl_options_boolean(options, OLD_ENABLE);
}

static bool is_turned_off(const hl_options *options)
{
    return !is_turned_on(options) && (hl_options_get(options, ENABLE) || hl_options_get(options, OLD_ENABLE));
}

hl_status hl_catalog_options_normalize(hl_options *options, hl_error *err)
{
    hl_status status = HL_OK;
    if (is_turned_on(options) && !hl_options_get(options, "hive-sync"))
        status = take_address_of_job(options, err);
    if (status == HL_OK)
        status = split_address(options, err);
    if (status != HL_OK || is_turned_off(options))
        return status;
    hl_properties lines = {0};
    status = check_name(options, "hive-database", "database", err);
    if (status == HL_OK)
        status = check_name(options, "hive-table", "table", err);
    if (status == HL_OK)
        status = hl_catalog_option_lines(options, HL_OPTION_HIVE_SYNC "table_properties", &lines, err);
    if (status == HL_OK)
        status = hl_catalog_option_lines(options, HL_OPTION_HIVE_SYNC "serde_properties", &lines, err);
    hl_properties_free(&lines);
    return status;
}

bool hl_catalog_option_is_remembered(const hl_option_info *info)
{
    static const char *const for_one_run[] = {ENABLE, OLD_ENABLE, URIS, MODE, JDBC_URL};
    for (size_t i = 0; i < HL_COUNT(for_one_run); i++)
        if (strcmp(info->name, for_one_run[i]) == 0)
            return false;
    return strcmp(info->group, "catalog") == 0;
}

bool hl_catalog_sync_is_on(const hl_options *options)
{
    const char *uris = hl_options_get(options, "hive-sync");
    return uris && strcmp(uris, "off") != 0 && !is_turned_off(options);
}

hl_status hl_catalog_options_settle_by_hand(const hl_properties *stored, bool connects, hl_options *options,
                                            hl_error *err)
{
    /* Asking for a sync turns it on, and the DDL needs no address. */
    bool names_server = hl_options_get(options, URIS) || hl_options_get(options, JDBC_URL);
    hl_properties_set(&options->values, ENABLE, connects && names_server ? "true" : NULL);
    hl_properties_set(&options->values, OLD_ENABLE, NULL);
    hl_status status = hl_catalog_options_normalize(options, err);
    for (size_t i = 0; status == HL_OK && hl_option_at(i); i++) {
        const hl_option_info *info = hl_option_at(i);
        char *key = hl_format("hoodlet.%s", info->name);
        const char *value = hl_properties_get(stored, key);
        if (value && hl_catalog_option_is_remembered(info) && !hl_options_get(options, info->name))
            status = hl_options_set(options, info->name, value, err);
        free(key);
    }
    if (status == HL_OK && connects && !hl_catalog_sync_is_on(options))
        return hl_fail(err, HL_BAD_OPTION,
                       "the table remembers no metastore: give --hive-sync thrift://HOST:PORT[/DATABASE], or --print");
    return status;
}
