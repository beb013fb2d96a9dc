#include "read/query.h"

#include <strings.h>

#include "base/log.h"
#include "base/options.h"

#define METADATA_KEY "hoodie.metadata.enable"
#define SPARK_TYPE "hoodie.datasource.query.type"
#define SPARK_BEGIN "hoodie.datasource.read.begin.instanttime"
#define SPARK_END "hoodie.datasource.read.end.instanttime"

static const hl_time before_everything = {"0"};

static hl_status parse_time(const hl_options *options, const char *name, hl_time *out, hl_error *err)
{
    const char *text = hl_options_text(options, name);
    if (!text)
        return HL_OK;
    bool is_spark_key = strchr(name, '.') != NULL;
    if (strstr(name, "begin") && (strcasecmp(text, "earliest") == 0 || (*text && !text[strspn(text, "0")]))) {
        *out = before_everything;
        return HL_OK;
    }
    /* Spark compares its bounds as text, so jobs give them with any number of digits. */
    if (is_spark_key && hl_time_parse(hl_view_of(text), out))
        return HL_OK;
    hl_status status = hl_time_parse_query(text, out, err);
    if (status != HL_OK)
        hl_error_add_context(err, "%s%s", is_spark_key ? "" : "--", name);
    return status;
}

static hl_status check_combination(const hl_options *options, bool is_spark_incremental, hl_error *err)
{
    bool has_flags = hl_options_get(options, "begin") || hl_options_get(options, "end");
    bool has_keys = hl_options_get(options, SPARK_BEGIN) || hl_options_get(options, SPARK_END);
    if (has_flags && has_keys)
        return hl_fail(err, HL_BAD_OPTION,
                       "give the range either as --begin and --end or as " SPARK_BEGIN " and " SPARK_END
                       ", not both: they can mean different times");
    if (hl_options_get(options, "as-of") && (has_flags || is_spark_incremental))
        return hl_fail(err, HL_BAD_OPTION, "--as-of does not go with an incremental query; give that an --end instead");
    if (is_spark_incremental && !hl_options_get(options, SPARK_BEGIN) && !hl_options_get(options, "begin"))
        return hl_fail(err, HL_BAD_OPTION, SPARK_TYPE "=incremental needs " SPARK_BEGIN);
    if (has_keys && !is_spark_incremental)
        hl_log(HL_LOG_WARNING,
               "as in Spark, " SPARK_BEGIN " and " SPARK_END " are ignored without " SPARK_TYPE "=incremental");
    return HL_OK;
}

hl_status hl_query_parse(const hl_options *options, hl_query *out, hl_error *err)
{
    bool is_spark_incremental = hl_options_is(options, SPARK_TYPE, "incremental");
    *out = (hl_query){
        .has_spark_bounds = is_spark_incremental && hl_options_get(options, SPARK_BEGIN),
        .is_read_optimized =
            hl_options_boolean(options, "read-optimized") || hl_options_is(options, SPARK_TYPE, "read_optimized"),
        .metadata_use = !hl_options_get(options, METADATA_KEY)      ? HL_METADATA_WHERE_QUICKER
                        : hl_options_boolean(options, METADATA_KEY) ? HL_METADATA_ALWAYS
                                                                    : HL_METADATA_UNUSED,
    };
    hl_status status = check_combination(options, is_spark_incremental, err);
    if (status == HL_OK)
        status = parse_time(options, "as-of", &out->as_of, err);
    if (status == HL_OK)
        status = parse_time(options, out->has_spark_bounds ? SPARK_BEGIN : "begin", &out->begin, err);
    if (status == HL_OK)
        status = parse_time(options, out->has_spark_bounds ? SPARK_END : "end", &out->end, err);
    if (status != HL_OK || !hl_time_is_set(&out->end))
        return status;
    if (!hl_time_is_set(&out->begin))
        out->begin = before_everything;
    if (hl_time_compare(&out->begin, &out->end) > 0)
        return hl_fail(err, HL_BAD_OPTION, "the range begins at %s, after its end at %s", out->begin.text,
                       out->end.text);
    return HL_OK;
}
