#include "stream/census.h"

#include <stdatomic.h>

#include "write/state.h"

#define SMALL_FILE_BYTES (4 * HL_MIB)

enum {
    SHOWN_PARTITIONS = 100,
    /* Counting and listing each rest this many times as long as they took. */
    REST_FACTOR = 500,
    MIN_LISTING_REST_US = 10000000,
};

typedef struct tally {
    uint64_t base_files, base_bytes, small_files, log_files, log_bytes;
} tally;

typedef struct tallies {
    hl_intern paths;
    HL_VEC(tally) by_path;
} tallies;

struct hl_census {
    hl_writer *writer;
    hl_vitals *vitals;
    tallies known;
    bool is_count_due;
    bool is_listing_due;
    int64_t next_count_us;
    int64_t next_listing_us;

    bool is_listing; /* While it is, `thread` has the next three. */
    tallies listed;
    hl_status listing_status;
    int64_t listing_us;
    pthread_t thread;
    atomic_bool has_ended;
    atomic_bool is_cancelled;
};

static void free_tallies(tallies *self)
{
    hl_intern_free(&self->paths);
    hl_vec_free(&self->by_path);
}

/* Borrowed until the next call. */
static tally *start_tally(tallies *self, const char *path)
{
    ptrdiff_t known = hl_intern_find(&self->paths, hl_view_of(path));
    if (known < 0) {
        known = (ptrdiff_t)self->by_path.count;
        hl_intern_add(&self->paths, hl_view_of(path));
        hl_vec_push(&self->by_path, (tally){0});
    }
    self->by_path.items[known] = (tally){0};
    return &self->by_path.items[known];
}

static void count_slice(const hl_file_slice *slice, tally *out)
{
    out->base_files += slice->base.name != NULL;
    out->small_files += slice->base.name && slice->base.size < SMALL_FILE_BYTES;
    out->base_bytes += slice->base.size;
    out->log_files += slice->logs.count;
    out->log_bytes += hl_file_slice_log_bytes(slice);
}

static hl_status list_partition(hl_file_view *view, const char *path, tallies *out, hl_error *err)
{
    hl_file_slices slices = {0};
    hl_names damaged = {0};
    hl_status status = hl_file_view_survey(view, path, &slices, &damaged, err);
    tally *files = start_tally(out, path);
    for (size_t i = 0; i < slices.count; i++)
        count_slice(&slices.items[i], files);
    hl_names_free(&damaged);
    hl_file_slices_free(&slices);
    return status;
}

/* It opens the table for itself, because the writer changes the properties of its own. */
static void *list_table(void *context)
{
    hl_census *census = context;
    int64_t start_us = hl_monotonic_us();
    hl_table *table = NULL;
    hl_timeline timeline = {0};
    hl_file_view *view = NULL;
    hl_names paths = {0};
    hl_error err;
    hl_status status = hl_table_load(census->writer->storage, &table, &err);
    if (status == HL_OK)
        status = hl_timeline_load(table, &timeline, &err);
    if (status == HL_OK)
        status = hl_file_view_open(table, &timeline, NULL, &view, &err);
    if (status == HL_OK)
        status = hl_file_view_partitions(view, &paths, &err);
    for (size_t i = 0; status == HL_OK && i < paths.count && !census->is_cancelled; i++)
        status = list_partition(view, paths.items[i], &census->listed, &err);
    if (status != HL_OK)
        hl_log(HL_LOG_DEBUG, "the table's files were not counted: %s", err.message);
    hl_names_free(&paths);
    hl_file_view_free(view);
    hl_vec_free(&timeline);
    hl_table_free(table);
    census->listing_status = status;
    census->listing_us = hl_monotonic_us() - start_us;
    census->has_ended = true;
    return NULL;
}

static void start_listing(hl_census *census)
{
    census->has_ended = false;
    census->is_listing = pthread_create(&census->thread, NULL, list_table, census) == 0;
    census->is_listing_due = !census->is_listing;
}

static void collect_listing(hl_census *census)
{
    pthread_join(census->thread, NULL);
    census->is_listing = false;
    if (census->listing_status == HL_OK) {
        free_tallies(&census->known);
        census->known = census->listed;
        census->listed = (tallies){0};
        census->is_count_due = true;
    } else {
        free_tallies(&census->listed);
        census->is_listing_due = true;
    }
    census->next_listing_us = hl_monotonic_us() + HL_MAX(census->listing_us * REST_FACTOR, MIN_LISTING_REST_US);
}

static void count_open_partitions(const hl_layout *layout, tallies *out)
{
    for (size_t p = 0; !layout->ignores_files && p < layout->partitions.count; p++) {
        const hl_partition *partition = layout->partitions.items[p];
        tally *files = start_tally(out, partition->path);
        for (size_t i = 0; i < partition->groups.count; i++)
            count_slice(&partition->groups.items[i]->slice, files);
    }
}

static int by_path(const void *a, const void *b, void *paths)
{
    return hl_view_compare(hl_intern_text(paths, *(const uint32_t *)a), hl_intern_text(paths, *(const uint32_t *)b));
}

static json_t *describe_partition(const tallies *all, uint32_t number)
{
    const tally *files = &all->by_path.items[number];
    char *path = hl_text_of_view(hl_intern_text(&all->paths, number));
    json_t *described = json_pack("{s:o, s:I, s:I, s:I, s:I, s:I}", "partition", hl_document_text(path), "base_files",
                                  (json_int_t)files->base_files, "base_bytes", (json_int_t)files->base_bytes,
                                  "small_files", (json_int_t)files->small_files, "log_files",
                                  (json_int_t)files->log_files, "log_bytes", (json_int_t)files->log_bytes);
    free(path);
    return described;
}

static void publish(hl_census *census)
{
    tallies *known = &census->known;
    HL_VEC(uint32_t) filled = {0};
    tally total = {0};
    for (uint32_t i = 0; i < known->by_path.count; i++) {
        const tally *each = &known->by_path.items[i];
        if (each->base_files || each->log_files)
            hl_vec_push(&filled, i);
        total = (tally){total.base_files + each->base_files, total.base_bytes + each->base_bytes,
                        total.small_files + each->small_files, total.log_files + each->log_files,
                        total.log_bytes + each->log_bytes};
    }
    if (filled.count > 1)
        qsort_r(filled.items, filled.count, sizeof *filled.items, by_path, &known->paths);
    /* The last, which are the newest where partitions are dates. */
    json_t *files = json_array();
    for (size_t i = filled.count - HL_MIN(filled.count, SHOWN_PARTITIONS); i < filled.count; i++)
        json_array_append_new(files, describe_partition(known, filled.items[i]));

    hl_readings *readings = hl_vitals_begin(census->vitals);
    readings->figures[HL_FIGURE_PARTITIONS] = filled.count;
    readings->figures[HL_FIGURE_BASE_FILES] = total.base_files;
    readings->figures[HL_FIGURE_BASE_BYTES] = total.base_bytes;
    readings->figures[HL_FIGURE_SMALL_FILES] = total.small_files;
    readings->figures[HL_FIGURE_LOG_FILES] = total.log_files;
    readings->figures[HL_FIGURE_LOG_BYTES] = total.log_bytes;
    hl_document_replace(&readings->documents.files, files);
    hl_vitals_end(census->vitals);
    hl_vec_free(&filled);
}

hl_census *hl_census_new(hl_writer *writer, hl_vitals *vitals)
{
    hl_census *census = hl_new(hl_census);
    census->writer = writer;
    census->vitals = vitals;
    return census;
}

void hl_census_step(hl_census *census, bool has_changed)
{
    const hl_layout *layout = &census->writer->layout;
    census->is_count_due |= has_changed;
    census->is_listing_due |= has_changed;
    if (census->is_listing && census->has_ended)
        collect_listing(census);
    int64_t now_us = hl_monotonic_us();
    if (census->is_listing_due && !census->is_listing && now_us >= census->next_listing_us)
        start_listing(census);
    if (census->is_count_due && now_us >= census->next_count_us) {
        count_open_partitions(layout, &census->known);
        publish(census);
        census->is_count_due = false;
        census->next_count_us = now_us + HL_MIN((hl_monotonic_us() - now_us) * REST_FACTOR, MIN_LISTING_REST_US);
    }
}

void hl_census_free(hl_census *census)
{
    if (!census)
        return;
    census->is_cancelled = true;
    if (census->is_listing)
        pthread_join(census->thread, NULL);
    free_tallies(&census->listed);
    free_tallies(&census->known);
    free(census);
}
