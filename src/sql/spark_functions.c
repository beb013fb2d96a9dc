#include "sql/spark_functions.h"

#include "sql/engine_internal.h"
#include "sql/lexer.h"

#define ZONE "current_setting('TimeZone')"
#define USUAL "'yyyy-MM-dd HH:mm:ss'"
#define INSTANT(value) "_spark_instant(" value ", '', " ZONE ")"
#define WHOLE_SECONDS(value) "make_timestamptz(trunc(try_cast(" value " AS DOUBLE))::BIGINT * 1000000)"
#define TO_SECONDS(format) "(t) AS _spark_seconds(t, " format ", " ZONE "), (t, f) AS _spark_seconds(t, f, " ZONE ")"

static const struct {
    const char *name;
    const char *overloads;
    const char *needs;
} macros[] = {
    {"from_unixtime",
     "(s) AS _spark_text(" WHOLE_SECONDS("s") ", " USUAL ", " ZONE "), "
                                              "(s, f) AS _spark_text(" WHOLE_SECONDS("s") ", f, " ZONE ")"},
    {"unix_timestamp", "() AS _spark_seconds(now(), '', 'UTC'), " TO_SECONDS(USUAL)},
    {"to_unix_timestamp", TO_SECONDS(USUAL)},
    {"date_format", "(t, f) AS _spark_text(t, f, " ZONE ")"},
    {"to_date", "(t) AS _spark_date(t, '', " ZONE "), (t, f) AS _spark_date(t, f, " ZONE ")"},
    /* With a number it is DuckDB's own, which means the same. */
    {"to_timestamp", "(t VARCHAR) AS " INSTANT("t") ", (t DATE) AS " INSTANT("t") ", (t TIMESTAMP) AS " INSTANT(
                         "t") ", (t TIMESTAMPTZ) AS t, (t DOUBLE) AS system.main.to_timestamp(t), "
                              "(t, f) AS _spark_instant(t, f, " ZONE ")"},
    {"timestamp_seconds", "(n) AS system.main.to_timestamp(n)"},
    {"timestamp_millis", "(n) AS make_timestamptz(n::BIGINT * 1000)"},
    {"timestamp_micros", "(n) AS make_timestamptz(n::BIGINT)"},
    {"unix_seconds", "(t) AS _spark_seconds(t, '', " ZONE ")"},
    {"unix_millis", "(t) AS (epoch_us(" INSTANT("t") ") - (epoch_us(" INSTANT("t") ") % 1000 + 1000) % 1000) // 1000"},
    {"unix_micros", "(t) AS epoch_us(" INSTANT("t") ")"},
    {"from_utc_timestamp", "(t, z) AS make_timestamptz(_spark_wall_clock(" INSTANT("t") ", '', z))"},
    {"to_utc_timestamp", "(t, z) AS _spark_instant(make_timestamp(epoch_us(" INSTANT("t") ")), '', z)"},

    {"nvl", "(a, b) AS coalesce(a, b)"},
    {"nvl2", "(a, b, c) AS CASE WHEN a IS NULL THEN c ELSE b END"},

    {"size", "(x) AS coalesce(_spark_size(x), -1)"},
    {"explode", "(x) AS unnest(x)"},
    {"explode_outer", "(x) AS unnest(CASE WHEN len(x) > 0 THEN x ELSE [NULL] END)"},

    /* A path with [*] gives a list, of which Spark shows a lone item without brackets. */
    {"_spark_json_text", "(j JSON) AS j ->> '$', (j JSON[]) AS "
                         "CASE len(j) WHEN 0 THEN NULL WHEN 1 THEN j[1]::VARCHAR ELSE to_json(j)::VARCHAR END"},
    {"get_json_object",
     "(j, path) AS _spark_json_text(json_extract(CASE WHEN json_valid(j) THEN j END, "
     "regexp_replace(path, '\\[''([^'']*)''\\]', '.\"\\1\"', 'g')))",
     "_spark_json_text"},

    {"substring_index",
     "(s, d, n) AS CASE WHEN s || d || n IS NULL THEN NULL WHEN n = 0 OR d = '' THEN '' ELSE "
     "array_to_string(CASE WHEN n > 0 THEN string_split(s, d)[:n] ELSE string_split(s, d)[n:] END, d) "
     "END"},
    {"startswith", "(s, part) AS starts_with(s, part)"},
    {"endswith", "(s, part) AS ends_with(s, part)"},
    {"rlike", "(s, pattern) AS regexp_matches(s, pattern)"},
    {"regexp_like", "(s, pattern) AS regexp_matches(s, pattern)"},
};

static void check_countable(duck_bind_info *info)
{
    duck_expression *argument = hl_duck.scalar_function_bind_get_argument(info, 0);
    duck_type *type = hl_duck.expression_return_type(argument);
    duck_type_id id = hl_duck.get_type_id(type);
    /* While a macro is being defined, its parameters have no type. */
    if (id != DUCK_INVALID && id != DUCK_SQLNULL && id != DUCK_LIST && id != DUCK_MAP)
        hl_duck.scalar_function_bind_set_error(info, "size takes a list or a map");
    hl_duck.destroy_logical_type(&type);
    hl_duck.destroy_expression(&argument);
}

static void count_elements(duck_call_info *info, duck_chunk *arguments, duck_vector *result)
{
    (void)info;
    duck_vector *vector = hl_duck.data_chunk_get_vector(arguments, 0);
    const duck_list *lists = hl_duck.vector_get_data(vector);
    const uint64_t *validity = hl_duck.vector_get_validity(vector);
    int32_t *sizes = hl_duck.vector_get_data(result);
    for (size_t row = 0, count = hl_duck.data_chunk_get_size(arguments); row < count; row++)
        sizes[row] = !validity || hl_bit_get(validity, row) ? (int32_t)lists[row].length : -1;
}

/* No function of DuckDB's, and so no macro, takes both lists and maps. */
static const hl_scalar_function size_function = {
    "_spark_size", DUCK_INTEGER, {DUCK_ANY}, check_countable, count_elements};

static hl_status define(hl_spark_functions *functions, hl_engine *engine, hl_lexeme name, bool is_users, hl_error *err)
{
    size_t i = 0;
    while (i < HL_COUNT(macros) && !hl_lexeme_is(name, macros[i].name))
        i++;
    if (i == HL_COUNT(macros) || hl_names_contain(&functions->defined, macros[i].name))
        return HL_OK;
    hl_status status = HL_OK;
    if (!is_users) {
        if (!functions->time) {
            functions->time = hl_spark_time_register(engine);
            hl_engine_add_function(engine, &size_function, NULL);
        }
        if (macros[i].needs)
            status = define(functions, engine, hl_lexeme_at(macros[i].needs), false, err);
        char *statement = hl_format("CREATE %s MACRO %s%s", functions->are_temporary ? "TEMPORARY" : "", macros[i].name,
                                    macros[i].overloads);
        if (status == HL_OK)
            status = hl_engine_run(engine, statement, err);
        free(statement);
    }
    if (status == HL_OK)
        hl_names_add(&functions->defined, macros[i].name);
    return status;
}

hl_status hl_spark_functions_define(hl_spark_functions *functions, hl_engine *engine, const char *statement,
                                    hl_error *err)
{
    hl_status status = HL_OK;
    bool is_definition = false;
    for (hl_lexeme name = hl_lexeme_at(statement); status == HL_OK && name.kind != HL_LEXEME_END;) {
        hl_lexeme next = hl_lexeme_after(name);
        if (hl_lexeme_is(next, "("))
            status = define(functions, engine, name, is_definition, err);
        is_definition = hl_lexeme_is_any(name, "MACRO FUNCTION EXISTS");
        name = next;
    }
    return status;
}

void hl_spark_functions_free(hl_spark_functions *functions)
{
    hl_names_free(&functions->defined);
    hl_spark_time_free(functions->time);
    functions->time = NULL;
}
