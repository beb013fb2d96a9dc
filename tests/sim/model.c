#include "model.h"

#include <stdio.h>

/* Only its own lane deletes a key or sends it late rows, since whether an older row revives a deleted key depends on
 * when compaction ran. */
enum {
    SHARED_KEYS = 6,
    KEYS_OF_LANE = 4,
    FIRST_FRESH_KEY = SHARED_KEYS + SIM_LANES * KEYS_OF_LANE,
};

static bool is(const char *operation, const char *name)
{
    return strcmp(operation, name) == 0;
}

sim_change sim_draw_change(sim_generator *self, size_t lane, const char *operation)
{
    sim_change change = {.key = (int)(SHARED_KEYS + lane * KEYS_OF_LANE + sim_below(KEYS_OF_LANE))};
    change.row.ts = self->now += 10;
    change.row.value = (int32_t)sim_below(1000000);
    bool is_upsert = is(operation, "upsert");
    size_t kind = sim_below(8);
    if (strstr(operation, "insert") || (is_upsert && kind == 0))
        change.key = FIRST_FRESH_KEY + self->fresh_keys++;
    else if (is_upsert && kind <= 2)
        change.key = (int)sim_below(SHARED_KEYS);
    else if (is_upsert && kind == 3 && self->live_ts[change.key])
        change.row.ts = self->live_ts[change.key] - (int32_t)sim_below(2);
    else
        change.deletes = kind == 4 || !is_upsert;
    HL_ASSERT(change.key < SIM_MOST_KEYS);
    self->live_ts[change.key] = change.deletes ? 0 : HL_MAX(change.row.ts, self->live_ts[change.key]);
    change.row.partition = self->moves_keys ? (int32_t)sim_below(SIM_PARTITIONS) : change.key % SIM_PARTITIONS;
    snprintf(change.json, sizeof change.json,
             "{\"id\":\"k%d\",\"ts\":%d,\"v\":%d,\"part\":\"p%d\",\"_hoodie_is_deleted\":%s%s}", change.key,
             change.row.ts, change.row.value, change.row.partition, change.deletes && is_upsert ? "true" : "false",
             self->evolves && sim_one_in(12) ? ",\"note\":1" : "");
    return change;
}

sim_change sim_bad_message(void)
{
    return (sim_change){.is_bad = true, .json = "{\"id\":"};
}

static void empty_partition(sim_rows *rows, int partition)
{
    for (size_t key = 0; key < SIM_MOST_KEYS; key++)
        if (rows->by_key[key].partition == partition)
            rows->by_key[key] = (sim_row){0};
}

void sim_rows_apply(sim_rows *rows, const char *operation, const sim_change *changes, size_t count)
{
    if (is(operation, "insert_overwrite_table"))
        *rows = (sim_rows){0};
    for (size_t i = 0; i < count && (is(operation, "insert_overwrite") || is(operation, "delete_partition")); i++)
        empty_partition(rows, changes[i].row.partition);
    for (size_t i = 0; i < count && !is(operation, "delete_partition"); i++) {
        sim_row *stored = &rows->by_key[changes[i].key];
        if (!changes[i].is_bad && changes[i].row.ts >= stored->ts)
            *stored = changes[i].deletes ? (sim_row){0} : changes[i].row;
    }
}
