#include "support/tables.h"

void put_file(hl_storage *storage, const char *path, const char *content)
{
    assert_ok(storage->ops->replace(storage, path, hl_view_of(content), &test_err));
}

void put_empty_files(hl_storage *storage, const char *dir, const char *names)
{
    hl_names each = {0};
    hl_names_split(names, ' ', &each);
    for (size_t i = 0; i < each.count; i++) {
        char *path = hl_path_join(dir, each.items[i]);
        put_file(storage, path, "");
        free(path);
    }
    hl_names_free(&each);
}

hl_table *table_with(hl_storage *storage, const char *properties)
{
    char *text = hl_format("hoodie.table.name=t\n%s\n", properties);
    put_file(storage, ".hoodie/hoodie.properties", text);
    free(text);
    hl_table *table = NULL;
    assert_ok(hl_table_load(storage, &table, &test_err));
    HL_ASSERT(table);
    return table;
}

hl_time time_of(const char *text)
{
    hl_time time = {0};
    assert_true(hl_time_parse(hl_view_of(text), &time));
    return time;
}

void put_instant(hl_table *table, const char *time, hl_action action, hl_state state, const char *completed,
                 json_t *content)
{
    hl_instant instant = {time_of(time), action, state};
    if (state == HL_STATE_COMPLETED) {
        instant.completed = time_of(completed);
        instant.is_completion_stored = table->dialect.has_completion_times;
    }
    assert_ok(hl_instant_write(table, &instant, content, &test_err));
    json_decref(content);
}

json_t *json_of(const char *text)
{
    char *quoted = hl_text_copy(text);
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    json_t *value = json_loads(quoted, 0, NULL);
    assert_non_null(value);
    free(quoted);
    return value;
}
