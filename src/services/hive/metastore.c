#include "services/hive/metastore.h"

#include <pwd.h>
#include <unistd.h>

#include "write/catalog_options.h"

enum {
    EXCEPTION_MESSAGE = 1,
    APPLICATION_EXCEPTION_KIND = 2,
    UNKNOWN_METHOD = 1,
    /* The server rewrites every partition for it. With the default timeout this gives the ten minutes of Hive's client.
     */
    CASCADE_TIMEOUTS = 30,
};

/* A result holds one field: 0 for the value, or else one for each exception that the method declares. */
typedef struct method {
    const char *name;
    int not_found_field;
    int exists_field;
    bool is_slow;
} method;

static hl_status judge_result(const method *called, const hl_thrift *result, bool is_exception, hl_error *err)
{
    if (is_exception) {
        bool is_unknown = hl_thrift_get(result, APPLICATION_EXCEPTION_KIND, HL_THRIFT_I32)->number == UNKNOWN_METHOD;
        return hl_fail(err, is_unknown ? HL_UNSUPPORTED : HL_IO, "%s failed: %.500s", called->name,
                       hl_thrift_text(result, EXCEPTION_MESSAGE));
    }
    const hl_thrift *thrown = result->items.items;
    if (result->items.count == 0 || thrown->id == 0)
        return HL_OK;
    hl_status status = thrown->id == called->not_found_field ? HL_NOT_FOUND
                       : thrown->id == called->exists_field  ? HL_EXISTS
                                                             : HL_IO;
    return hl_fail(err, status, "%s was refused: %.500s", called->name, hl_thrift_text(thrown, EXCEPTION_MESSAGE));
}

/* Takes `arguments`, which are numbered from 1 and end with a zeroed one. `out` may be NULL if `type` is STOP. */
static hl_status call(hl_metastore *self, method called, hl_thrift *arguments, hl_thrift_type type, hl_thrift *out,
                      hl_error *err)
{
    hl_thrift request = hl_thrift_struct();
    for (int i = 0; arguments[i].type; i++)
        hl_thrift_set(&request, i + 1, arguments[i]);
    hl_thrift result;
    bool is_exception = false;
    int64_t timeout_ms = self->timeout_ms * (called.is_slow ? CASCADE_TIMEOUTS : 1);
    hl_status status =
        hl_hive_exchange(self->connection, called.name, &request, timeout_ms, &result, &is_exception, err);
    if (status == HL_OK)
        status = judge_result(&called, &result, is_exception, err);
    if (status == HL_OK && hl_thrift_get(&result, 0, type)->type != type)
        status = hl_fail(err, HL_CORRUPT, "the reply to %s holds no result", called.name);
    if (out)
        *out = (hl_thrift){0};
    if (out && status == HL_OK) {
        *out = result.items.items[0];
        result.items.items[0] = (hl_thrift){0};
    }
    hl_thrift_free(&result);
    hl_thrift_free(&request);
    return status;
}

static hl_status command(hl_metastore *self, method called, hl_thrift *arguments, hl_error *err)
{
    return call(self, called, arguments, HL_THRIFT_STOP, NULL, err);
}

#define ARGUMENTS(...) ((hl_thrift[]){__VA_ARGS__, {0}})

static hl_thrift database_of(const hl_thrift *table)
{
    return hl_thrift_string(hl_thrift_text(table, HL_HMS_TABLE_DATABASE));
}

static hl_thrift name_of(const hl_thrift *table)
{
    return hl_thrift_string(hl_thrift_text(table, HL_HMS_TABLE_NAME));
}

/* As Hadoop finds it without Kerberos. The caller owns the result. */
static char *user_name(void)
{
    const char *given = getenv("HADOOP_USER_NAME");
    if (given && *given)
        return hl_text_copy(given);
    struct passwd entry;
    struct passwd *found = NULL;
    char room[4096];
    getpwuid_r(geteuid(), &entry, room, sizeof room, &found);
    return hl_text_copy(found ? found->pw_name : "hoodlet");
}

/* Hive's own client begins with this call too: the server then touches folders as that user. */
static hl_status introduce(hl_metastore *self, hl_error *err)
{
    hl_status status = command(self, (method){"set_ugi"},
                               ARGUMENTS(hl_thrift_string(self->user), hl_thrift_list(HL_THRIFT_STRING)), err);
    if (status != HL_UNREACHABLE && status != HL_CORRUPT)
        return status == HL_CANCELLED ? status : HL_OK;
    hl_error cause = *err;
    return hl_fail(
        err, HL_UNREACHABLE,
        "%.500s; if it is up, check that this is the metastore's port (usually 9083), without Kerberos or TLS",
        cause.message);
}

hl_status hl_metastore_open(const char *uris, int64_t timeout_ms, const atomic_bool *is_cancelled, hl_metastore *out,
                            hl_error *err)
{
    *out = (hl_metastore){.timeout_ms = timeout_ms, .user = user_name()};
    hl_catalog_address address;
    hl_status status = hl_catalog_address_parse(uris, &address, err);
    for (size_t i = 0; i < address.hosts.count && (i == 0 ? status == HL_OK : status == HL_UNREACHABLE); i++) {
        hl_tcp_close(out->connection);
        status = hl_hive_connect(address.hosts.items[i], address.ports.items[i], timeout_ms, is_cancelled,
                                 &out->connection, err);
        if (status == HL_OK)
            status = introduce(out, err);
    }
    hl_catalog_address_free(&address);
    return status;
}

void hl_metastore_close(hl_metastore *metastore)
{
    hl_tcp_close(metastore->connection);
    free(metastore->user);
    *metastore = (hl_metastore){0};
}

hl_status hl_metastore_find_database(hl_metastore *metastore, const char *name, hl_error *err)
{
    return command(metastore, (method){"get_database", .not_found_field = 1}, ARGUMENTS(hl_thrift_string(name)), err);
}

hl_status hl_metastore_create_database(hl_metastore *metastore, const char *name, hl_error *err)
{
    hl_thrift database = hl_thrift_struct();
    hl_thrift_set_text(&database, 1, name);
    hl_thrift_set_text(&database, 2, "created by Hoodlet");
    return command(metastore, (method){"create_database", .exists_field = 1}, ARGUMENTS(database), err);
}

hl_status hl_metastore_get_table(hl_metastore *metastore, const char *database, const char *name, hl_thrift *out,
                                 hl_error *err)
{
    hl_thrift request = hl_thrift_struct();
    hl_thrift_set_text(&request, 1, database);
    hl_thrift_set_text(&request, 2, name);
    hl_thrift response;
    hl_status status = call(metastore, (method){"get_table_req", .not_found_field = 2}, ARGUMENTS(request),
                            HL_THRIFT_STRUCT, &response, err);
    *out = hl_thrift_copy(hl_thrift_get(&response, 1, HL_THRIFT_STRUCT));
    hl_thrift_free(&response);
    /* Releases before 2.3 have only this form, and 4.1 only the other. */
    if (status == HL_UNSUPPORTED)
        status = call(metastore, (method){"get_table", .not_found_field = 2},
                      ARGUMENTS(hl_thrift_string(database), hl_thrift_string(name)), HL_THRIFT_STRUCT, out, err);
    return status;
}

hl_status hl_metastore_create_table(hl_metastore *metastore, const hl_thrift *table, hl_error *err)
{
    hl_thrift owned = hl_thrift_copy(table);
    hl_thrift_set_text(&owned, HL_HMS_TABLE_OWNER, metastore->user);
    return command(metastore, (method){"create_table", .exists_field = 1}, ARGUMENTS(owned), err);
}

hl_status hl_metastore_alter_table(hl_metastore *metastore, const hl_thrift *table, bool cascades, hl_error *err)
{
    hl_thrift context = hl_thrift_struct();
    hl_thrift *properties = hl_thrift_edit(&context, 1, HL_THRIFT_MAP);
    /* Or else the server lists all of an unpartitioned table's files after each commit. */
    hl_thrift_map_set(properties, "DO_NOT_UPDATE_STATS", "true");
    hl_thrift_map_set(properties, "CASCADE", cascades ? "true" : NULL);
    return command(metastore, (method){"alter_table_with_environment_context", .is_slow = cascades},
                   ARGUMENTS(database_of(table), name_of(table), hl_thrift_copy(table), context), err);
}

hl_status hl_metastore_list_partitions(hl_metastore *metastore, const hl_thrift *table, hl_names *out, hl_error *err)
{
    hl_thrift names;
    hl_thrift no_limit = hl_thrift_number(HL_THRIFT_I16, UINT16_MAX);
    hl_status status = call(metastore, (method){"get_partition_names"},
                            ARGUMENTS(database_of(table), name_of(table), no_limit), HL_THRIFT_LIST, &names, err);
    for (size_t i = 0; names.item_type == HL_THRIFT_STRING && i < names.items.count; i++)
        hl_names_add(out, names.items.items[i].text);
    hl_thrift_free(&names);
    return status;
}

hl_status hl_metastore_get_partitions(hl_metastore *metastore, const hl_thrift *table, char *const *names, size_t count,
                                      hl_thrift *out, hl_error *err)
{
    hl_thrift wanted = hl_thrift_list(HL_THRIFT_STRING);
    for (size_t i = 0; i < count; i++)
        hl_vec_push(&wanted.items, hl_thrift_string(names[i]));
    return call(metastore, (method){"get_partitions_by_names"}, ARGUMENTS(database_of(table), name_of(table), wanted),
                HL_THRIFT_LIST, out, err);
}

hl_status hl_metastore_add_partitions(hl_metastore *metastore, const hl_thrift *table, hl_thrift partitions,
                                      hl_error *err)
{
    enum {
        DATABASE = 1,
        TABLE,
        PARTITIONS,
        IF_NOT_EXISTS,
        NEED_RESULT
    };
    hl_thrift request = hl_thrift_struct();
    hl_thrift_set(&request, DATABASE, database_of(table));
    hl_thrift_set(&request, TABLE, name_of(table));
    hl_thrift_set(&request, PARTITIONS, partitions);
    hl_thrift_set(&request, IF_NOT_EXISTS, hl_thrift_number(HL_THRIFT_BOOL, true));
    hl_thrift_set(&request, NEED_RESULT, hl_thrift_number(HL_THRIFT_BOOL, false));
    return command(metastore, (method){"add_partitions_req"}, ARGUMENTS(request), err);
}

hl_status hl_metastore_drop_partition(hl_metastore *metastore, const hl_thrift *table, hl_thrift values, hl_error *err)
{
    hl_thrift deletes_data = hl_thrift_number(HL_THRIFT_BOOL, false);
    return command(metastore, (method){"drop_partition", .not_found_field = 1},
                   ARGUMENTS(database_of(table), name_of(table), values, deletes_data), err);
}
