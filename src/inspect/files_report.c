#include "inspect/inspect.h"

static const hl_result_column columns[] = {
    {"partition", HL_TYPE_STRING}, {"file_id", HL_TYPE_STRING},  {"base_instant", HL_TYPE_STRING},
    {"base_file", HL_TYPE_STRING}, {"base_bytes", HL_TYPE_LONG}, {"log_files", HL_TYPE_LONG},
    {"log_bytes", HL_TYPE_LONG},   {"pending", HL_TYPE_STRING},
};

hl_status hl_report_files(const hl_subject *subject, hl_result *out, hl_error *err)
{
    *out = hl_result_make(columns, HL_COUNT(columns));
    hl_file_slices slices = {0};
    hl_status status = hl_subject_list_slices(subject, &slices, err);
    for (size_t i = 0; i < slices.count; i++) {
        const hl_file_slice *slice = &slices.items[i];
        hl_result_add_text(out, slice->partition);
        hl_result_add_text(out, slice->file_id);
        hl_result_add_text(out, slice->base_instant.text);
        hl_result_add_text(out, slice->base.name);
        hl_result_add_long(out, (int64_t)slice->base.size);
        hl_result_add_long(out, (int64_t)slice->logs.count);
        hl_result_add_long(out, (int64_t)hl_file_slice_log_bytes(slice));
        hl_result_add_text(out, slice->is_compacting ? "compaction" : slice->is_clustering ? "clustering" : NULL);
    }
    hl_file_slices_free(&slices);
    return status;
}
