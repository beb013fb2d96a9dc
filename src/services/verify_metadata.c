#include "services/verify_metadata.h"

#include <inttypes.h>

#include "base/log.h"
#include "metadata/file_listing.h"
#include "metadata/stats_index.h"
#include "table/schema.h"
#include "write/journal.h"

void hl_metadata_audit_add(hl_checkup *checkup, hl_severity severity, const char *partition, char *message)
{
    hl_finding *finding = hl_checkup_add(checkup, severity, "metadata-table", partition, message);
    finding->advice = hl_format("Stop the writers and remove %s/" HL_METADATA_DIR
                                ". The next write builds it anew; until then, read with hoodie.metadata.enable=false.",
                                checkup->table->storage->location);
}

/* A writer may have cleaned away what the metadata table held when the check began. */
static hl_status report_failure(hl_checkup *checkup, hl_status status, hl_error *err)
{
    if (status == HL_OK || status == HL_IO || status == HL_UNREACHABLE || status == HL_CANCELLED)
        return status;
    char *reason = hl_text_copy(err->message);
    hl_timeline now = {0};
    const hl_status listed = hl_timeline_load(checkup->table, &now, err);
    if (status == HL_UNSUPPORTED || (listed == HL_OK && !hl_timelines_agree(&now, &checkup->timeline)))
        hl_log(HL_LOG_INFO, "the metadata table is not checked in full: %s", reason);
    else if (listed == HL_OK)
        hl_metadata_audit_add(checkup, HL_DAMAGE, NULL, hl_format("the metadata table cannot be used: %s", reason));
    hl_vec_free(&now);
    free(reason);
    return listed;
}

/* In layout 1 a log may have grown by a write that failed. The caller owns the result, which is NULL if they agree. */
static char *compare_file(const hl_data_file *stored, const hl_data_file *listed, bool may_have_grown)
{
    const int order = !stored->name ? !!listed->name : !listed->name ? -1 : strcmp(stored->name, listed->name);
    if (order)
        return stored->name ? hl_format("the index of files does not lead to %s", stored->name)
                            : hl_format("the index of files names %s, which is not there", listed->name);
    if (listed->size == stored->size || (may_have_grown && listed->size < stored->size))
        return NULL;
    return hl_format("the index of files gives %s %" PRIu64 " bytes, but it has %" PRIu64, stored->name, listed->size,
                     stored->size);
}

static const hl_data_file *log_at(const hl_file_slice *slice, size_t at)
{
    static const hl_data_file none;
    return at < slice->logs.count ? &slice->logs.items[at] : &none;
}

/* In layout 1, a log that no commit wrote holds a failed write or its rollback, and the index need not have it. */
static char *compare_slice(const hl_table *table, const hl_file_slice *stored, const hl_file_slice *listed)
{
    const bool shares_logs = !table->dialect.has_completion_times;
    char *problem = compare_file(&stored->base, &listed->base, false);
    for (size_t i = 0, j = 0; !problem && (i < stored->logs.count || j < listed->logs.count); i++) {
        const hl_data_file *log = log_at(stored, i);
        const char *listed_name = log_at(listed, j)->name;
        if (shares_logs && log->name && !log->committed_size && (!listed_name || strcmp(log->name, listed_name) != 0))
            continue;
        problem = compare_file(log, log_at(listed, j++), shares_logs);
    }
    return problem;
}

static void compare_partition(hl_checkup *checkup, const char *partition, const hl_file_slice *stored, size_t count,
                              const hl_file_slices *listed)
{
    static const hl_file_slice none;
    char *problem = NULL;
    for (size_t i = 0, j = 0; !problem && (i < count || j < listed->count);) {
        int order = i == count ? 1 : j == listed->count ? -1 : strcmp(stored[i].file_id, listed->items[j].file_id);
        problem =
            compare_slice(checkup->table, order <= 0 ? &stored[i] : &none, order >= 0 ? &listed->items[j] : &none);
        i += order <= 0;
        j += order >= 0;
    }
    if (problem)
        hl_metadata_audit_add(checkup, HL_DAMAGE, partition, problem);
}

static bool has_damage(const hl_checkup *checkup, const char *partition)
{
    for (size_t i = 0; i < checkup->findings.count; i++) {
        const hl_finding *finding = &checkup->findings.items[i];
        if (finding->severity == HL_DAMAGE && (!finding->partition || strcmp(finding->partition, partition) == 0))
            return true;
    }
    return false;
}

/* Where the files themselves are at fault, that has been said. */
static hl_status check_partition(hl_checkup *checkup, hl_metadata_reader *listing, hl_file_view *view,
                                 const char *partition, const hl_file_slice *stored, size_t count, hl_error *err)
{
    hl_entries files = {0};
    hl_file_slices listed = {0};
    hl_names left_out = {0};
    hl_status status = listing ? hl_file_listing_files(listing, partition, &files, err) : HL_OK;
    if (status == HL_OK || status == HL_NOT_FOUND)
        status = hl_file_view_judge(view, partition, &files, &listed, &left_out, err);
    if (status == HL_OK && !has_damage(checkup, partition))
        compare_partition(checkup, partition, stored, count, &listed);
    hl_names_free(&left_out);
    hl_file_slices_free(&listed);
    hl_entries_free(&files);
    return status;
}

static hl_status check_files(hl_metadata_audit *self, hl_error *err)
{
    hl_checkup *checkup = self->checkup;
    const hl_file_slices *stored = &checkup->slices;
    hl_metadata_reader *listing = NULL;
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_status status = hl_file_listing_open(self->store, &listing, err);
    if (status == HL_OK)
        status = hl_file_listing_partitions(listing, &partitions, err);
    if (status == HL_NOT_FOUND && !stored->count)
        status = HL_OK;
    if (status == HL_OK)
        status = hl_file_view_open(checkup->table, &checkup->timeline, NULL, &view, err);
    for (size_t i = 0, j = 0; status == HL_OK && (i < stored->count || j < partitions.count);) {
        int order = i == stored->count      ? 1
                    : j == partitions.count ? -1
                                            : strcmp(stored->items[i].partition, partitions.items[j]);
        const size_t count = order <= 0 ? hl_checkup_partition_size(checkup, i) : 0;
        status = check_partition(checkup, order >= 0 ? listing : NULL, view,
                                 order >= 0 ? partitions.items[j] : stored->items[i].partition,
                                 count ? &stored->items[i] : NULL, count, err);
        i += count;
        j += order >= 0;
    }
    hl_names_free(&partitions);
    hl_file_view_free(view);
    hl_metadata_reader_free(listing);
    return status;
}

static hl_status open_audit(hl_metadata_audit *self, hl_error *err)
{
    hl_checkup *checkup = self->checkup;
    hl_status status = hl_metadata_store_open(checkup->table, &checkup->timeline, &self->store, err);
    if (status == HL_OK)
        status = hl_metadata_check_current(self->store, err);
    if (status == HL_OK && hl_metadata_is_ahead(self->store))
        status = hl_fail(err, HL_UNSUPPORTED, "it tells of commits after the check began");
    if (status == HL_OK)
        status = check_files(self, err);
    if (status == HL_OK && hl_metadata_has_index(checkup->table, HL_COLUMN_STATS_INDEX))
        status = hl_metadata_slices(self->store, HL_COLUMN_STATS_INDEX, &self->column_stats, err);
    if (status == HL_OK && hl_metadata_has_sound_partition_stats(self->store))
        status = hl_metadata_slices(self->store, HL_PARTITION_STATS_INDEX, &self->partition_stats, err);
    return status;
}

static void free_audit(hl_checkup *checkup)
{
    hl_metadata_audit *self = checkup->metadata;
    for (size_t i = 0; i < checkup->slices.count; i++)
        free(self->facts[i].wrong_statistics);
    free(self->facts);
    hl_file_slices_free(&self->column_stats);
    hl_file_slices_free(&self->partition_stats);
    hl_metadata_store_free(self->store);
    free(self);
    checkup->metadata = NULL;
}

hl_status hl_verify_metadata_begin(hl_checkup *checkup, hl_error *err)
{
    if (!hl_metadata_has_index(checkup->table, HL_FILES_INDEX) ||
        hl_timeline_oldest_pending(&checkup->timeline, HL_ACTION_RESTORE))
        return HL_OK;
    hl_metadata_audit *self = checkup->metadata = hl_new(hl_metadata_audit);
    *self = (hl_metadata_audit){checkup, .facts = hl_alloc(checkup->slices.count, sizeof *self->facts),
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    hl_status status = open_audit(self, err);
    /* One that is announced but was removed, or not copied, misleads nobody: Java then lists too. */
    const bool is_absent = status == HL_NOT_FOUND && !self->store;
    if (status != HL_OK)
        free_audit(checkup);
    return is_absent ? HL_OK : report_failure(checkup, status, err);
}

void hl_metadata_audit_add_rows(hl_metadata_audit *audit, size_t slice, const hl_field *stored, const hl_batch *rows)
{
    hl_slice_facts *facts = &audit->facts[slice];
    const hl_column *keys = &rows->children[HL_META_RECORD_KEY];
    for (size_t row = 0; row < rows->length; row++)
        if (!hl_column_is_null(keys, row))
            hl_key_digest_add(&facts->keys, hl_column_view(keys, row));
    if (!audit->column_stats.count && !audit->partition_stats.count)
        return;
    if (!facts->summaries)
        facts->summaries = hl_alloc(stored->child_count, sizeof *facts->summaries);
    for (size_t i = 0; i < stored->child_count; i++) {
        const hl_field *field = &stored->children[i];
        if (!hl_type_is_nested(field->type))
            hl_summary_add_rows(&facts->summaries[i], &(hl_field_path){field->name, field, 1, {(uint16_t)i}}, rows);
    }
}

void hl_metadata_audit_end_slice(hl_metadata_audit *audit, size_t slice, const hl_field *stored, bool is_whole)
{
    hl_slice_facts *facts = &audit->facts[slice];
    facts->is_whole = is_whole;
    if (!facts->summaries)
        return;
    hl_error err;
    if (hl_verify_statistics(audit, &audit->checkup->slices.items[slice], stored, facts->summaries,
                             &facts->wrong_statistics, &err) != HL_OK) {
        pthread_mutex_lock(&audit->lock);
        if (audit->failure.status == HL_OK)
            audit->failure = err;
        pthread_mutex_unlock(&audit->lock);
    }
    for (size_t i = 0; i < stored->child_count; i++)
        hl_summary_free(&facts->summaries[i]);
    free(facts->summaries);
    facts->summaries = NULL;
}

hl_status hl_verify_metadata_end(hl_checkup *checkup, hl_status status, hl_error *err)
{
    hl_metadata_audit *self = checkup->metadata;
    if (!self)
        return status;
    for (size_t i = 0; i < checkup->slices.count; i++)
        if (self->facts[i].wrong_statistics)
            hl_metadata_audit_add(checkup, HL_DAMAGE, checkup->slices.items[i].partition,
                                  hl_text_copy(self->facts[i].wrong_statistics));
    if (status == HL_OK && self->failure.status != HL_OK) {
        *err = self->failure;
        status = report_failure(checkup, err->status, err);
    }
    if (status == HL_OK && hl_metadata_has_index(checkup->table, HL_RECORD_INDEX))
        status = report_failure(checkup, hl_verify_record_index(self, err), err);
    free_audit(checkup);
    return status;
}
