#include "services/hive/partitions.h"

#include <ctype.h>

#include "services/hive/location.h"

enum {
    /* The server visits each new partition's folder before it answers. */
    PARTITIONS_PER_CALL = 50,
    MAX_KNOWN_FOLDERS = 100000,
};

static void print_escaped(const char *text, hl_buf *out)
{
    for (; *text; text++)
        hl_buf_printf(out, iscntrl((unsigned char)*text) || strchr("\"#%'*/:=?\\{[]^", *text) ? "%%%02X" : "%c", *text);
}

/* As the metastore names the partition that has these values. The caller owns the result. */
static char *name_of(const hl_hive_partitions *self, const hl_names *values)
{
    const hl_thrift *keys = hl_thrift_get(self->stored, HL_HMS_TABLE_PARTITION_KEYS, HL_THRIFT_LIST);
    hl_buf name = {0};
    for (size_t i = 0; i < values->count && i < keys->items.count; i++) {
        hl_buf_append(&name, "/", i > 0);
        print_escaped(hl_thrift_text(&keys->items.items[i], HL_HMS_COLUMN_NAME), &name);
        hl_buf_append_byte(&name, '=');
        print_escaped(values->items[i], &name);
    }
    return hl_buf_take_text(&name);
}

/* NULL if the folder gives no values. The caller owns the result. */
static char *name_of_folder(const hl_hive_partitions *self, const char *folder)
{
    hl_names values = {0};
    hl_error ignored;
    char *name =
        hl_hive_values_of_folder(self->keys, folder, &values, &ignored) == HL_OK ? name_of(self, &values) : NULL;
    hl_names_free(&values);
    return name;
}

/* A partition of the metastore whose location is a folder of the table. */
typedef struct registered {
    char *folder;
    hl_thrift values;
} registered;

typedef HL_VEC(registered) registered_list;

static hl_status look_up(hl_hive_partitions *self, const hl_names *names, registered_list *out, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t at = 0; status == HL_OK && at < names->count; at += PARTITIONS_PER_CALL) {
        hl_thrift found;
        status = hl_metastore_get_partitions(self->metastore, self->stored, names->items + at,
                                             HL_MIN(PARTITIONS_PER_CALL, names->count - at), &found, err);
        for (size_t i = 0; i < found.items.count; i++) {
            const hl_thrift *partition = &found.items.items[i];
            const hl_thrift *storage = hl_thrift_get(partition, HL_HMS_PARTITION_STORAGE, HL_THRIFT_STRUCT);
            const hl_thrift *values = hl_thrift_get(partition, HL_HMS_PARTITION_VALUES, HL_THRIFT_LIST);
            char *folder = hl_hive_location_within(hl_hive_root_of(self->stored),
                                                   hl_thrift_text(storage, HL_HMS_STORAGE_LOCATION));
            if (folder && values->items.count)
                hl_vec_push(out, (registered){folder, hl_thrift_copy(values)});
            else
                free(folder);
        }
        hl_thrift_free(&found);
    }
    return status;
}

static void remember(hl_hive_partitions *self, const char *folder)
{
    hl_intern_add(self->known, hl_view_of(folder));
}

/* Storage is asked again, after the metastore: a writer may have filled and registered a folder since we looked. */
static hl_status drop_if_empty(hl_hive_partitions *self, const hl_names *names, hl_error *err)
{
    registered_list suspects = {0};
    hl_names folders = {0};
    hl_hive_folders now = {0};
    hl_status status = look_up(self, names, &suspects, err);
    for (size_t i = 0; i < suspects.count; i++)
        hl_names_add(&folders, suspects.items[i].folder);
    if (status == HL_OK)
        status = hl_hive_folders_recheck(self->table, &folders, self->is_cancelled, &now, err);
    for (size_t i = 0; i < suspects.count; i++) {
        registered *suspect = &suspects.items[i];
        if (status == HL_OK && hl_hive_folder_is_live(&now, suspect->folder)) {
            remember(self, suspect->folder); /* Under other values; adding ours would double its rows. */
        } else if (status == HL_OK) {
            status = hl_metastore_drop_partition(self->metastore, self->stored, hl_thrift_copy(&suspect->values), err);
            self->dropped += status == HL_OK;
            status = status == HL_NOT_FOUND ? HL_OK : status;
        }
        free(suspect->folder);
        hl_thrift_free(&suspect->values);
    }
    hl_vec_free(&suspects);
    hl_names_free(&folders);
    hl_hive_folders_free(&now);
    return status;
}

/* Learns which live folders are registered, and gives the names that belong to none. */
static hl_status compare_all(hl_hive_partitions *self, const hl_names *live, hl_names *strays, hl_error *err)
{
    hl_names listed = {0};
    hl_intern there = {0};
    hl_intern wanted = {0};
    hl_status status = hl_metastore_list_partitions(self->metastore, self->stored, &listed, err);
    for (size_t i = 0; i < listed.count; i++)
        hl_intern_add(&there, hl_view_of(listed.items[i]));
    for (size_t i = 0; i < live->count; i++) {
        char *name = name_of_folder(self, live->items[i]);
        size_t count = wanted.ends.count;
        if (name && hl_intern_add(&wanted, hl_view_of(name)) == count && hl_intern_find(&there, hl_view_of(name)) >= 0)
            remember(self, live->items[i]);
        free(name);
    }
    for (size_t i = 0; i < listed.count; i++)
        if (hl_intern_find(&wanted, hl_view_of(listed.items[i])) < 0)
            hl_names_add(strays, listed.items[i]);
    hl_intern_free(&wanted);
    hl_intern_free(&there);
    hl_names_free(&listed);
    return status;
}

static hl_thrift describe_partition(const hl_hive_partitions *self, const char *folder, const hl_names *values)
{
    hl_thrift list = hl_thrift_list(HL_THRIFT_STRING);
    for (size_t i = 0; i < values->count; i++)
        hl_vec_push(&list.items, hl_thrift_string(values->items[i]));
    hl_thrift storage = hl_thrift_copy(hl_hive_storage_of(self->stored));
    char *location = hl_path_join(hl_hive_root_of(self->stored), folder);
    hl_thrift_set_text(&storage, HL_HMS_STORAGE_LOCATION, location);
    free(location);
    hl_thrift partition = hl_thrift_struct();
    hl_thrift_set(&partition, HL_HMS_PARTITION_VALUES, list);
    hl_thrift_set_text(&partition, HL_HMS_PARTITION_DATABASE, hl_thrift_text(self->stored, HL_HMS_TABLE_DATABASE));
    hl_thrift_set_text(&partition, HL_HMS_PARTITION_TABLE, hl_thrift_text(self->stored, HL_HMS_TABLE_NAME));
    hl_thrift_set(&partition, HL_HMS_PARTITION_STORAGE, storage);
    return partition;
}

/* False, having counted it, if the folder has no values of its own. `taken` holds the names of the folders before it.
 */
static bool find_values(hl_hive_partitions *self, const char *folder, hl_intern *taken, hl_names *values)
{
    hl_error err;
    hl_status status = hl_hive_values_of_folder(self->keys, folder, values, &err);
    char *name = name_of(self, values);
    size_t count = taken->ends.count;
    if (status == HL_OK && hl_intern_add(taken, hl_view_of(name)) < count)
        status = hl_fail(&err, HL_BAD_INPUT, "the folder '%.300s' would be the partition %.300s, as another one is",
                         folder, name);
    free(name);
    if (status != HL_OK && self->unfit++ == 0)
        self->first_unfit = err;
    return status == HL_OK;
}

static hl_status add_unknown(hl_hive_partitions *self, const hl_names *live, hl_error *err)
{
    hl_intern taken = {0};
    hl_status status = HL_OK;
    for (size_t at = 0; status == HL_OK && at < live->count;) {
        hl_thrift batch = hl_thrift_list(HL_THRIFT_STRUCT);
        const char *folders[PARTITIONS_PER_CALL];
        size_t count = 0;
        for (; at < live->count && count < PARTITIONS_PER_CALL; at++) {
            const char *folder = live->items[at];
            hl_names values = {0};
            if (find_values(self, folder, &taken, &values) && hl_intern_find(self->known, hl_view_of(folder)) < 0) {
                folders[count++] = folder;
                hl_vec_push(&batch.items, describe_partition(self, folder, &values));
            }
            hl_names_free(&values);
        }
        if (count)
            status = hl_metastore_add_partitions(self->metastore, self->stored, batch, err);
        for (size_t i = 0; status == HL_OK && i < count; i++, self->added++)
            remember(self, folders[i]);
    }
    hl_intern_free(&taken);
    return status;
}

hl_status hl_hive_partitions_match(hl_hive_partitions *self, const hl_hive_folders *folders, hl_error *err)
{
    if (folders->is_whole || folders->emptied.count || self->known->ends.count > MAX_KNOWN_FOLDERS)
        hl_intern_clear(self->known);
    hl_names suspects = {0};
    hl_status status = folders->is_whole ? compare_all(self, &folders->live, &suspects, err) : HL_OK;
    for (size_t i = 0; !folders->is_whole && i < folders->emptied.count; i++) {
        char *name = name_of_folder(self, folders->emptied.items[i]);
        if (name)
            hl_vec_push(&suspects, name);
    }
    if (status == HL_OK)
        status = drop_if_empty(self, &suspects, err);
    hl_names_free(&suspects);
    return status == HL_OK ? add_unknown(self, &folders->live, err) : status;
}
