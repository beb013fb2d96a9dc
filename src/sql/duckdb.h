#ifndef HL_SQL_DUCKDB_H
#define HL_SQL_DUCKDB_H

/* The part of DuckDB 1.5's C API that we use. The library is large, so it is loaded only when SQL is asked for. */

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

typedef struct duck_config duck_config;
typedef struct duck_database duck_database;
typedef struct duck_connection duck_connection;
typedef struct duck_statements duck_statements;
typedef struct duck_prepared duck_prepared;
typedef struct duck_error duck_error;
typedef struct duck_type duck_type;
typedef struct duck_value duck_value;
typedef struct duck_chunk duck_chunk;
typedef struct duck_vector duck_vector;
typedef struct duck_table_function duck_table_function;
typedef struct duck_scalar_function duck_scalar_function;
typedef struct duck_expression duck_expression;
typedef struct duck_context duck_context;
typedef struct duck_bind_info duck_bind_info;
typedef struct duck_init_info duck_init_info;
typedef struct duck_call_info duck_call_info;

typedef enum duck_state {
    DUCK_SUCCESS = 0,
    DUCK_FAILURE = 1,
} duck_state;

typedef enum duck_type_id {
    DUCK_INVALID = 0,
    DUCK_BOOLEAN = 1,
    DUCK_TINYINT = 2,
    DUCK_SMALLINT = 3,
    DUCK_INTEGER = 4,
    DUCK_BIGINT = 5,
    DUCK_UTINYINT = 6,
    DUCK_USMALLINT = 7,
    DUCK_UINTEGER = 8,
    DUCK_UBIGINT = 9,
    DUCK_FLOAT = 10,
    DUCK_DOUBLE = 11,
    DUCK_TIMESTAMP = 12,
    DUCK_DATE = 13,
    DUCK_TIME = 14,
    DUCK_INTERVAL = 15,
    DUCK_HUGEINT = 16,
    DUCK_VARCHAR = 17,
    DUCK_BLOB = 18,
    DUCK_DECIMAL = 19,
    DUCK_TIMESTAMP_S = 20,
    DUCK_TIMESTAMP_MS = 21,
    DUCK_TIMESTAMP_NS = 22,
    DUCK_ENUM = 23,
    DUCK_LIST = 24,
    DUCK_STRUCT = 25,
    DUCK_MAP = 26,
    DUCK_UUID = 27,
    DUCK_UNION = 28,
    DUCK_BIT = 29,
    DUCK_TIME_TZ = 30,
    DUCK_TIMESTAMP_TZ = 31,
    DUCK_UHUGEINT = 32,
    DUCK_ARRAY = 33,
    DUCK_ANY = 34,
    DUCK_BIGNUM = 35,
    DUCK_SQLNULL = 36,
    DUCK_TIME_NS = 39,
} duck_type_id;

typedef enum duck_result_kind {
    DUCK_RESULT_ROWS = 3,
} duck_result_kind;

enum {
    DUCK_CHUNK_ROWS = 2048,
    DUCK_INLINE_BYTES = 12,
};

/* Only ever handled through the functions below. */
typedef struct duck_result {
    uint64_t unused_counts[3];
    void *unused_pointers[2];
    void *internal;
} duck_result;

/* A short string lies in `head` and `tail`, padded with zeroes; a long one has its first four bytes in `head`. */
typedef struct duck_string {
    uint32_t size;
    char head[4];
    union {
        char tail[8];
        const char *data;
    };
} duck_string;

static inline hl_view hl_duck_string_view(const duck_string *string)
{
    const char *inlined = (const char *)string + offsetof(duck_string, head);
    return hl_view_at(string->size <= DUCK_INLINE_BYTES ? inlined : string->data, string->size);
}

typedef struct duck_list {
    uint64_t offset;
    uint64_t length;
} duck_list;

typedef struct duck_time {
    int64_t ticks;
} duck_time;

typedef struct duck_interval {
    int32_t months;
    int32_t days;
    int64_t micros;
} duck_interval;

typedef struct duck_uint128 {
    uint64_t low;
    uint64_t high;
} duck_uint128;

typedef struct duck_bits {
    const char *data;
    uint64_t size;
} duck_bits;

typedef struct duck_bignum {
    const char *magnitude;
    uint64_t size;
    bool is_negative;
} duck_bignum;

typedef void (*duck_destructor)(void *data);
typedef void (*duck_scalar_body)(duck_call_info *info, duck_chunk *arguments, duck_vector *result);

/* Result, name without `duckdb_`, and parameters. */
#define HL_DUCK_FUNCTIONS(X)                                                                                     \
    X(void, free, void *)                                                                                        \
    X(duck_state, create_config, duck_config **)                                                                 \
    X(duck_state, set_config, duck_config *, const char *, const char *)                                         \
    X(void, destroy_config, duck_config **)                                                                      \
    X(duck_state, open_ext, const char *, duck_database **, duck_config *, char **)                              \
    X(void, close, duck_database **)                                                                             \
    X(duck_state, connect, duck_database *, duck_connection **)                                                  \
    X(void, disconnect, duck_connection **)                                                                      \
    X(void, interrupt, duck_connection *)                                                                        \
    X(duck_state, query, duck_connection *, const char *, duck_result *)                                         \
    X(uint64_t, extract_statements, duck_connection *, const char *, duck_statements **)                         \
    X(const char *, extract_statements_error, duck_statements *)                                                 \
    X(void, destroy_extracted, duck_statements **)                                                               \
    X(duck_state, prepare_extracted_statement, duck_connection *, duck_statements *, uint64_t, duck_prepared **) \
    X(duck_state, prepare, duck_connection *, const char *, duck_prepared **)                                    \
    X(const char *, prepare_error, duck_prepared *)                                                              \
    X(void, destroy_prepare, duck_prepared **)                                                                   \
    X(duck_state, execute_prepared, duck_prepared *, duck_result *)                                              \
    X(duck_state, execute_prepared_streaming, duck_prepared *, duck_result *)                                    \
    X(const char *, result_error, duck_result *)                                                                 \
    X(duck_result_kind, result_return_type, duck_result)                                                         \
    X(uint64_t, column_count, duck_result *)                                                                     \
    X(const char *, column_name, duck_result *, uint64_t)                                                        \
    X(duck_type *, column_logical_type, duck_result *, uint64_t)                                                 \
    X(duck_chunk *, fetch_chunk, duck_result)                                                                    \
    X(void, destroy_result, duck_result *)                                                                       \
    X(duck_type *, create_logical_type, duck_type_id)                                                            \
    X(duck_type *, create_decimal_type, uint8_t, uint8_t)                                                        \
    X(duck_type *, create_list_type, duck_type *)                                                                \
    X(duck_type *, create_map_type, duck_type *, duck_type *)                                                    \
    X(duck_type *, create_struct_type, duck_type **, const char **, uint64_t)                                    \
    X(void, destroy_logical_type, duck_type **)                                                                  \
    X(duck_type_id, get_type_id, duck_type *)                                                                    \
    X(uint8_t, decimal_width, duck_type *)                                                                       \
    X(uint8_t, decimal_scale, duck_type *)                                                                       \
    X(duck_type_id, decimal_internal_type, duck_type *)                                                          \
    X(duck_type_id, enum_internal_type, duck_type *)                                                             \
    X(uint32_t, enum_dictionary_size, duck_type *)                                                               \
    X(char *, enum_dictionary_value, duck_type *, uint64_t)                                                      \
    X(duck_type *, list_type_child_type, duck_type *)                                                            \
    X(duck_type *, array_type_child_type, duck_type *)                                                           \
    X(uint64_t, array_type_array_size, duck_type *)                                                              \
    X(uint64_t, struct_type_child_count, duck_type *)                                                            \
    X(char *, struct_type_child_name, duck_type *, uint64_t)                                                     \
    X(duck_type *, struct_type_child_type, duck_type *, uint64_t)                                                \
    X(duck_value *, create_varchar_length, const char *, uint64_t)                                               \
    X(duck_value *, create_time, duck_time)                                                                      \
    X(duck_value *, create_time_ns, duck_time)                                                                   \
    X(duck_value *, create_time_tz_value, duck_time)                                                             \
    X(duck_value *, create_interval, duck_interval)                                                              \
    X(duck_value *, create_uhugeint, duck_uint128)                                                               \
    X(duck_value *, create_bit, duck_bits)                                                                       \
    X(duck_value *, create_bignum, duck_bignum)                                                                  \
    X(char *, get_varchar, duck_value *)                                                                         \
    X(void, destroy_value, duck_value **)                                                                        \
    X(duck_error *, valid_utf8_check, const char *, uint64_t)                                                    \
    X(void, destroy_error_data, duck_error **)                                                                   \
    X(uint64_t, data_chunk_get_size, duck_chunk *)                                                               \
    X(void, data_chunk_set_size, duck_chunk *, uint64_t)                                                         \
    X(duck_vector *, data_chunk_get_vector, duck_chunk *, uint64_t)                                              \
    X(void, destroy_data_chunk, duck_chunk **)                                                                   \
    X(void *, vector_get_data, duck_vector *)                                                                    \
    X(uint64_t *, vector_get_validity, duck_vector *)                                                            \
    X(void, vector_ensure_validity_writable, duck_vector *)                                                      \
    X(void, vector_reference_value, duck_vector *, duck_value *)                                                 \
    X(duck_vector *, list_vector_get_child, duck_vector *)                                                       \
    X(duck_state, list_vector_reserve, duck_vector *, uint64_t)                                                  \
    X(duck_state, list_vector_set_size, duck_vector *, uint64_t)                                                 \
    X(duck_vector *, array_vector_get_child, duck_vector *)                                                      \
    X(duck_vector *, struct_vector_get_child, duck_vector *, uint64_t)                                           \
    X(duck_table_function *, create_table_function, void)                                                        \
    X(void, table_function_set_name, duck_table_function *, const char *)                                        \
    X(void, table_function_set_extra_info, duck_table_function *, void *, duck_destructor)                       \
    X(void, table_function_set_bind, duck_table_function *, void (*)(duck_bind_info *))                          \
    X(void, table_function_set_init, duck_table_function *, void (*)(duck_init_info *))                          \
    X(void, table_function_set_local_init, duck_table_function *, void (*)(duck_init_info *))                    \
    X(void, table_function_set_function, duck_table_function *, void (*)(duck_call_info *, duck_chunk *))        \
    X(void, table_function_supports_projection_pushdown, duck_table_function *, bool)                            \
    X(duck_state, register_table_function, duck_connection *, duck_table_function *)                             \
    X(void, destroy_table_function, duck_table_function **)                                                      \
    X(void *, bind_get_extra_info, duck_bind_info *)                                                             \
    X(void, bind_add_result_column, duck_bind_info *, const char *, duck_type *)                                 \
    X(void, bind_set_bind_data, duck_bind_info *, void *, duck_destructor)                                       \
    X(void, bind_set_cardinality, duck_bind_info *, uint64_t, bool)                                              \
    X(void, bind_set_error, duck_bind_info *, const char *)                                                      \
    X(void *, init_get_extra_info, duck_init_info *)                                                             \
    X(void *, init_get_bind_data, duck_init_info *)                                                              \
    X(uint64_t, init_get_column_count, duck_init_info *)                                                         \
    X(uint64_t, init_get_column_index, duck_init_info *, uint64_t)                                               \
    X(void, init_set_init_data, duck_init_info *, void *, duck_destructor)                                       \
    X(void, init_set_max_threads, duck_init_info *, uint64_t)                                                    \
    X(void, init_set_error, duck_init_info *, const char *)                                                      \
    X(void *, function_get_init_data, duck_call_info *)                                                          \
    X(void *, function_get_local_init_data, duck_call_info *)                                                    \
    X(void, function_set_error, duck_call_info *, const char *)                                                  \
    X(duck_scalar_function *, create_scalar_function, void)                                                      \
    X(void, scalar_function_set_name, duck_scalar_function *, const char *)                                      \
    X(void, scalar_function_add_parameter, duck_scalar_function *, duck_type *)                                  \
    X(void, scalar_function_set_return_type, duck_scalar_function *, duck_type *)                                \
    X(void, scalar_function_set_extra_info, duck_scalar_function *, void *, duck_destructor)                     \
    X(void, scalar_function_set_bind, duck_scalar_function *, void (*)(duck_bind_info *))                        \
    X(void, scalar_function_set_function, duck_scalar_function *, duck_scalar_body)                              \
    X(duck_state, register_scalar_function, duck_connection *, duck_scalar_function *)                           \
    X(void, destroy_scalar_function, duck_scalar_function **)                                                    \
    X(duck_expression *, scalar_function_bind_get_argument, duck_bind_info *, uint64_t)                          \
    X(void, scalar_function_get_client_context, duck_bind_info *, duck_context **)                               \
    X(void, scalar_function_bind_set_error, duck_bind_info *, const char *)                                      \
    X(void *, scalar_function_get_extra_info, duck_call_info *)                                                  \
    X(void *, scalar_function_bind_get_extra_info, duck_bind_info *)                                             \
    X(void, scalar_function_set_error, duck_call_info *, const char *)                                           \
    X(duck_type *, expression_return_type, duck_expression *)                                                    \
    X(bool, expression_is_foldable, duck_expression *)                                                           \
    X(duck_error *, expression_fold, duck_context *, duck_expression *, duck_value **)                           \
    X(void, destroy_expression, duck_expression **)                                                              \
    X(void, destroy_client_context, duck_context **)                                                             \
    X(bool, is_null_value, duck_value *)                                                                         \
    X(void, vector_assign_string_element_len, duck_vector *, uint64_t, const char *, uint64_t)

typedef struct hl_duck_api {
#define HL_DUCK_MEMBER(result, name, ...) result (*(name))(__VA_ARGS__);
    HL_DUCK_FUNCTIONS(HL_DUCK_MEMBER)
#undef HL_DUCK_MEMBER
} hl_duck_api;

/* Usable once hl_duck_load has succeeded. */
extern hl_duck_api hl_duck;

/* Any thread. The library stays loaded. */
HL_MUST_USE hl_status hl_duck_load(hl_error *err);

#endif
