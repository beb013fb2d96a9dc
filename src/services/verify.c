#include "base/intern.h"
#include "metadata/indexes.h"
#include "services/verify_metadata.h"
#include "write/table_options.h"

static hl_status open_checkup(hl_checkup *self, hl_storage *storage, hl_error *err)
{
    hl_status status = hl_table_load(storage, &self->table, err);
    if (status != HL_OK)
        return status;
    self->shell_location = hl_shell_word(storage->location);
    status = hl_table_check_writable(self->table, err);
    if (status == HL_OK)
        status = hl_metadata_check_keepable(self->table, err);
    if (status == HL_OK && !self->table->config.has_meta_values)
        status = hl_fail(err, HL_UNSUPPORTED, "it has hoodie.populate.meta.fields=false");
    if (status == HL_UNSUPPORTED) {
        self->obstacle = hl_text_copy(err->message);
        return HL_OK;
    }
    return status == HL_OK ? hl_table_options_recall(self->table, false, self->options, err) : status;
}

static void clear_findings(hl_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        hl_finding_free(&findings->items[i]);
    hl_vec_free(findings);
}

static hl_status look_at_files(hl_checkup *self, hl_error *err)
{
    clear_findings(&self->findings);
    hl_file_slices_free(&self->slices);
    hl_status status = hl_timeline_load(self->table, &self->timeline, err);
    return status == HL_OK ? hl_verify_files(self, err) : status;
}

/* A writer adds and removes files between our look at the timeline and our listing, so a fault counts only if a second
 * look finds it too. */
static hl_status check_files(hl_checkup *self, hl_error *err)
{
    hl_status status = look_at_files(self, err);
    if (status != HL_OK || self->findings.count == 0)
        return status;
    hl_intern suspected = {0};
    for (size_t i = 0; i < self->findings.count; i++)
        hl_intern_add(&suspected, hl_view_of(self->findings.items[i].message));
    status = look_at_files(self, err);
    size_t kept = 0;
    for (size_t i = 0; i < self->findings.count; i++) {
        if (hl_intern_find(&suspected, hl_view_of(self->findings.items[i].message)) >= 0)
            self->findings.items[kept++] = self->findings.items[i];
        else
            hl_finding_free(&self->findings.items[i]);
    }
    self->findings.count = kept;
    hl_intern_free(&suspected);
    return status;
}

static void add_rows(const hl_findings *findings, hl_severity severity, uint64_t *count, hl_result *out)
{
    for (size_t i = 0; i < findings->count; i++) {
        const hl_finding *finding = &findings->items[i];
        if (finding->severity != severity)
            continue;
        ++*count;
        hl_result_add_text(out, severity == HL_DAMAGE ? "damage" : "warning");
        hl_result_add_text(out, finding->check);
        hl_result_add_text(out, finding->partition);
        hl_result_add_text(out, finding->message);
        hl_result_add_text(out, finding->command);
        hl_result_add_text(out, finding->advice);
    }
}

hl_status hl_verify_table(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                          const hl_verify_observer *observer, hl_result *out, hl_verify_summary *summary, hl_error *err)
{
    static const hl_result_column columns[] = {
        {"severity", HL_TYPE_STRING}, {"check", HL_TYPE_STRING},   {"partition", HL_TYPE_STRING},
        {"message", HL_TYPE_STRING},  {"command", HL_TYPE_STRING}, {"advice", HL_TYPE_STRING},
    };
    hl_checkup self = {
        .options = hl_options_copy(options), .runtime = runtime, .observer = observer, .summary = summary};
    hl_status status = open_checkup(&self, storage, err);
    if (status == HL_OK)
        status = check_files(&self, err);
    if (status == HL_OK)
        status = hl_verify_metadata_begin(&self, err);
    if (status == HL_OK)
        status = hl_verify_metadata_end(&self, hl_verify_rows(&self, err), err);
    if (status == HL_OK)
        status = hl_verify_upkeep(&self, err);
    if (status == HL_OK) {
        *out = hl_result_make(columns, HL_COUNT(columns));
        add_rows(&self.findings, HL_DAMAGE, &summary->damage, out);
        add_rows(&self.findings, HL_WARNING, &summary->warnings, out);
    }
    clear_findings(&self.findings);
    hl_file_slices_free(&self.slices);
    hl_vec_free(&self.timeline);
    free(self.shell_location);
    free(self.obstacle);
    hl_options_free(self.options);
    hl_table_free(self.table);
    return status;
}
