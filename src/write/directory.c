#include "write/directory.h"

#include "base/large_table.h"

enum {
    FIRST_CAPACITY = 64
};

hl_directory hl_directory_make(size_t memory_bytes)
{
    size_t stride = sizeof(hl_key_entry) + 8;
    return (hl_directory){.memory_bytes = memory_bytes,
                          .slots = hl_alloc(FIRST_CAPACITY, stride),
                          .stride = stride,
                          .capacity = FIRST_CAPACITY};
}

static hl_key_entry *slot_at(const hl_directory *directory, size_t index)
{
    return hl_key_entry_at(directory->slots, directory->stride, index);
}

/* The key's slot, or the free one where it belongs. Slots follow the hash's order, but for collisions. */
static hl_key_entry *probe(const hl_directory *directory, hl_key_hash hash)
{
    size_t at = hl_hash_to_range(hash.high, directory->capacity);
    while (slot_at(directory, at)->state != HL_KEY_FREE && !hl_key_hash_equal(slot_at(directory, at)->hash, hash))
        at = at + 1 == directory->capacity ? 0 : at + 1;
    return slot_at(directory, at);
}

static void rebuild(hl_directory *directory, size_t capacity, size_t stride)
{
    hl_directory old = *directory;
    directory->slots = memset(hl_alloc_large_table(capacity, stride), 0, capacity * stride);
    directory->capacity = capacity;
    directory->stride = stride;
    for (size_t i = 0; old.used && i < old.capacity; i++)
        if (slot_at(&old, i)->state != HL_KEY_FREE)
            hl_key_entry_copy(probe(directory, slot_at(&old, i)->hash), stride, slot_at(&old, i), old.stride);
    free(old.slots);
}

/* Moves the entries to the front, in order. They are nearly in order already, which is when insertion sort is best. */
static void sort_slots(hl_directory *directory)
{
    hl_key_entry *held = hl_alloc(1, directory->stride);
    size_t count = 0;
    for (size_t i = 0; i < directory->capacity; i++) {
        if (slot_at(directory, i)->state == HL_KEY_FREE)
            continue;
        memcpy(held, slot_at(directory, i), directory->stride);
        size_t place = count++;
        for (; place > 0 && hl_key_hash_compare(slot_at(directory, place - 1)->hash, held->hash) > 0; place--)
            memcpy(slot_at(directory, place), slot_at(directory, place - 1), directory->stride);
        memcpy(slot_at(directory, place), held, directory->stride);
    }
    free(held);
}

size_t hl_directory_size(const hl_directory *directory)
{
    size_t size = directory->used;
    for (size_t i = 0; i < directory->runs.count; i++)
        size += directory->runs.items[i].count;
    return size;
}

/* The table has two thirds of the memory, and runs share the rest by their sizes. */
static void begin_run(const hl_directory *directory, size_t count, hl_sorted_run *run)
{
    double share = (double)count / (double)(hl_directory_size(directory) + 1);
    hl_sorted_run_begin(run, count, directory->stride, (size_t)(share * (double)directory->memory_bytes / 5));
}

static hl_status merge_newest_runs(hl_directory *directory, hl_error *err)
{
    hl_sorted_run *older = &directory->runs.items[directory->runs.count - 2];
    hl_sorted_run merged;
    begin_run(directory, older[0].count + older[1].count, &merged);
    hl_status status = hl_sorted_run_merge(&older[0], &older[1], &merged, err);
    hl_sorted_run_free(&older[0]);
    hl_sorted_run_free(&older[1]);
    older[0] = merged;
    directory->runs.count--;
    return status;
}

static hl_status spill(hl_directory *directory, hl_error *err)
{
    hl_sorted_run run;
    begin_run(directory, directory->used, &run);
    sort_slots(directory);
    hl_status status = HL_OK;
    /* A key that has become absent must go on hiding what older runs say of it. */
    for (size_t i = 0; status == HL_OK && i < directory->used; i++)
        if (slot_at(directory, i)->state != HL_KEY_ABSENT || slot_at(directory, i)->stamp)
            status = hl_sorted_run_add(&run, slot_at(directory, i), directory->stride, err);
    if (status == HL_OK)
        status = hl_sorted_run_finish(&run, err);
    hl_vec_push(&directory->runs, run);
    memset(directory->slots, 0, directory->capacity * directory->stride);
    directory->used = 0;

    for (size_t count; status == HL_OK && (count = directory->runs.count) > 1 &&
                       directory->runs.items[count - 2].count <= 2 * directory->runs.items[count - 1].count;)
        status = merge_newest_runs(directory, err);
    return status;
}

static hl_status make_room(hl_directory *directory, size_t ordering_size, hl_error *err)
{
    size_t stride = directory->stride;
    while (stride < sizeof(hl_key_entry) + ordering_size)
        stride *= 2;
    size_t largest = HL_MAX(directory->memory_bytes / 3 * 2 / stride, FIRST_CAPACITY);
    bool is_full = directory->used >= directory->capacity / 4 * 3;
    /* While it grows, the old table is held beside the new one, so the last step starts from a small one. */
    size_t capacity = !is_full                            ? directory->capacity
                      : directory->capacity * 8 > largest ? largest
                                                          : directory->capacity * 4;
    capacity = HL_MIN(capacity, largest);

    hl_status status = directory->used >= capacity / 4 * 3 ? spill(directory, err) : HL_OK;
    if (capacity != directory->capacity || stride != directory->stride)
        rebuild(directory, capacity, stride);
    return status;
}

static hl_status find_spilled(hl_directory *directory, hl_key_hash hash, const hl_key_entry **out, size_t *stride,
                              hl_error *err)
{
    hl_status status = HL_OK;
    *out = NULL;
    for (size_t i = directory->runs.count; status == HL_OK && !*out && i-- > 0;) {
        status = hl_sorted_run_find(&directory->runs.items[i], hash, out, err);
        *stride = directory->runs.items[i].stride;
    }
    return status;
}

hl_status hl_directory_find(hl_directory *directory, hl_key_hash hash, size_t ordering_size, hl_key_entry **out,
                            hl_error *err)
{
    hl_status status = HL_OK;
    if (directory->used >= directory->capacity / 4 * 3 || sizeof(hl_key_entry) + ordering_size > directory->stride)
        status = make_room(directory, ordering_size, err);
    hl_key_entry *entry = *out = probe(directory, hash);
    if (status != HL_OK || entry->state != HL_KEY_FREE)
        return status;

    const hl_key_entry *spilled;
    size_t stride = 0;
    status = find_spilled(directory, hash, &spilled, &stride, err);
    if (spilled)
        hl_key_entry_copy(entry, directory->stride, spilled, stride);
    else
        *entry = (hl_key_entry){.hash = hash, .group = HL_NO_GROUP, .state = HL_KEY_ABSENT};
    directory->used++;
    return status;
}

hl_status hl_directory_peek(hl_directory *directory, hl_key_hash hash, const hl_key_entry **out, hl_view *ordering,
                            hl_error *err)
{
    size_t stride = directory->stride;
    *out = probe(directory, hash);
    hl_status status = (*out)->state == HL_KEY_FREE ? find_spilled(directory, hash, out, &stride, err) : HL_OK;
    if (*out)
        *ordering = hl_view_at((*out)->ordering, stride - sizeof **out);
    return status;
}

void hl_directory_free(hl_directory *directory)
{
    free(directory->slots);
    for (size_t i = 0; i < directory->runs.count; i++)
        hl_sorted_run_free(&directory->runs.items[i]);
    hl_vec_free(&directory->runs);
    *directory = (hl_directory){0};
}
