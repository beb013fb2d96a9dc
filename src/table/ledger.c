#include "table/ledger.h"

#include "storage/overlap.h"
#include "table/file_name.h"
#include "table/member.h"

static void add_fate(hl_ledger *ledger, const char *partition, const char *file_id, hl_fate fate, const hl_time *time)
{
    if (file_id)
        hl_vec_push(&ledger->fates,
                    (hl_group_fate){hl_partition_normalize(partition), hl_text_copy(file_id), fate, *time});
}

/* Compaction and clustering plans name their inputs alike. */
static void add_inputs(hl_ledger *ledger, const json_t *inputs, hl_fate fate, const hl_time *time)
{
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        add_fate(ledger, hl_member_text(input, "partitionPath"), hl_member_text(input, "fileId"), fate, time);
    }
}

static void add_plan(hl_ledger *ledger, const hl_instant *instant, const json_t *plan)
{
    add_inputs(ledger, json_object_get(plan, "operations"),
               instant->action == HL_ACTION_COMPACTION ? HL_FATE_COMPACTING : HL_FATE_LOG_COMPACTING, &instant->time);
    const json_t *groups = json_object_get(json_object_get(plan, "clusteringPlan"), "inputGroups");
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_inputs(ledger, json_object_get(json_array_get(groups, i), "slices"), HL_FATE_CLUSTERING, &instant->time);
}

static void add_commit(hl_ledger *ledger, const hl_instant *instant, const json_t *commit)
{
    hl_commit_list_files(commit, &ledger->written);
    const char *partition;
    json_t *file_ids;
    json_object_foreach(json_object_get(commit, "partitionToReplaceFileIds"), partition,
                        file_ids) for (size_t i = 0; i < json_array_size(file_ids); i++)
        add_fate(ledger, partition, json_string_value(json_array_get(file_ids, i)), HL_FATE_REPLACED, &instant->time);
}

/* On remote storage, so many instants are read side by side. */
enum {
    WINDOW = 32
};

typedef struct window {
    hl_table *table;
    const hl_instant *instants[WINDOW];
    json_t *contents[WINDOW];
    size_t count;
} window;

static hl_status read_instant(void *context, size_t index, hl_error *err)
{
    window *self = context;
    const hl_instant *instant = self->instants[index];
    bool is_completed = instant->state == HL_STATE_COMPLETED;
    hl_status status = hl_instant_read(self->table, instant, is_completed ? HL_STATE_COMPLETED : HL_STATE_REQUESTED,
                                       &self->contents[index], err);
    /* At any moment a writer may archive a plain commit, which only served to check the listing, or give up a
     * clustering. Logs depend on a compaction's plan, and replaced files on a replace commit. */
    bool is_dispensable = is_completed
                              ? instant->action != HL_ACTION_REPLACECOMMIT && instant->action != HL_ACTION_CLUSTERING
                              : instant->action != HL_ACTION_COMPACTION;
    return status == HL_NOT_FOUND && is_dispensable ? HL_OK : status;
}

static hl_status add_instants(window *self, hl_ledger *ledger, hl_error *err)
{
    hl_status status = hl_storage_each(self->table->storage, self->count, read_instant, self, err);
    for (size_t i = 0; i < self->count; i++) {
        if (self->instants[i]->state == HL_STATE_COMPLETED)
            add_commit(ledger, self->instants[i], self->contents[i]);
        else
            add_plan(ledger, self->instants[i], self->contents[i]);
        json_decref(self->contents[i]);
    }
    *self = (window){self->table};
    return status;
}

static int compare_written(const void *a, const void *b)
{
    return strcmp(((const hl_written_file *)a)->partition, ((const hl_written_file *)b)->partition);
}

static int compare_fates(const void *left, const void *right)
{
    const hl_group_fate *a = left;
    const hl_group_fate *b = right;
    int order = strcmp(a->file_id, b->file_id);
    order = order ? order : strcmp(a->partition, b->partition);
    return order ? order : (int)a->fate - (int)b->fate;
}

hl_status hl_ledger_load(hl_table *table, const hl_timeline *timeline, const hl_time *since, const hl_time *as_of,
                         hl_ledger *out, hl_error *err)
{
    window unread = {table};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (hl_time_is_set(as_of) && hl_time_compare(&instant->time, as_of) > 0)
            break;
        bool is_telling = instant->state == HL_STATE_COMPLETED ? hl_time_compare(&instant->time, since) >= 0
                                                               : instant->action >= HL_ACTION_COMPACTION;
        if (hl_action_writes_data(instant->action) && is_telling)
            unread.instants[unread.count++] = instant;
        if (unread.count == (table->storage->remote ? WINDOW : 1))
            status = add_instants(&unread, out, err);
    }
    if (status == HL_OK)
        status = add_instants(&unread, out, err);
    hl_vec_sort(&out->written, compare_written);
    hl_vec_sort(&out->fates, compare_fates);
    return status;
}

const hl_time *hl_ledger_fate(const hl_ledger *ledger, const char *partition, const char *file_id, hl_fate fate)
{
    if (ledger->fates.count == 0)
        return NULL;
    hl_group_fate key = {(char *)partition, (char *)file_id, fate};
    const hl_group_fate *found = bsearch(&key, ledger->fates.items, ledger->fates.count, sizeof key, compare_fates);
    return found ? &found->time : NULL;
}

size_t hl_ledger_first_written(const hl_ledger *ledger, const char *partition)
{
    size_t low = 0;
    for (size_t high = ledger->written.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(ledger->written.items[middle].partition, partition) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void hl_ledger_free(hl_ledger *ledger)
{
    hl_written_files_free(&ledger->written);
    for (size_t i = 0; i < ledger->fates.count; i++) {
        free(ledger->fates.items[i].partition);
        free(ledger->fates.items[i].file_id);
    }
    hl_vec_free(&ledger->fates);
}
