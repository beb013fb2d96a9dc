#include "stream/rejects.h"

#include "base/log.h"
#include "base/options.h"
#include "output/json.h"

typedef struct hl_reject {
    size_t record;
    size_t reason; /* Where it starts in `reasons`. */
} hl_reject;

void hl_rejects_add(hl_rejects *rejects, size_t record, const char *reason)
{
    if (!rejects->list.count)
        rejects->reasons.size = 0;
    hl_vec_push(&rejects->list, (hl_reject){record, rejects->reasons.size});
    hl_buf_append(&rejects->reasons, reason, strlen(reason) + 1);
}

static int by_record(const void *a, const void *b)
{
    const hl_reject *first = a;
    const hl_reject *second = b;
    return (first->record > second->record) - (first->record < second->record);
}

static void blame(const hl_rejects *rejects, const hl_reject *reject, const hl_parcel *parcel, hl_error *err)
{
    parcel->blame(parcel->context, reject->record, rejects->reasons.data + reject->reason, err);
}

hl_status hl_rejects_blame(hl_rejects *rejects, const hl_parcel *parcel, hl_error *err)
{
    if (!rejects->list.count)
        return HL_OK;
    hl_vec_sort(&rejects->list, by_record);
    blame(rejects, rejects->list.items, parcel, err);
    return HL_BAD_INPUT;
}

/* The cells of a CSV record are kept as JSON, because without the file's header they would have no names. */
static hl_status post(const hl_rejects *rejects, const hl_reject *reject, const hl_parcel *parcel,
                      const hl_pipeline *pipeline, hl_error *err)
{
    const hl_records *records = &parcel->records;
    hl_buf cells = {0};
    hl_json_scratch scratch = {0};
    if (records->rows)
        hl_json_append_value(records->rows, records->schema, reject->record, &scratch, &cells);
    hl_dead_letter letter = {.origin = parcel->origin(parcel->context, reject->record),
                             .value = records->rows ? hl_buf_view(&cells) : records->messages[reject->record],
                             .format = records->rows ? "json" : hl_options_text(pipeline->options, "format"),
                             .reason = rejects->reasons.data + reject->reason};
    hl_status status = hl_dead_folder_add(pipeline->dead_folder, &letter, err);
    hl_json_scratch_free(&scratch);
    hl_buf_free(&cells);
    return status;
}

/* Only the last few, since a batch may have thousands. */
static void show_in_vitals(const hl_rejects *rejects, const hl_parcel *parcel, hl_vitals *vitals)
{
    for (size_t i = rejects->list.count - HL_MIN(rejects->list.count, HL_RECENT_NOTES); i < rejects->list.count; i++) {
        hl_error reason;
        blame(rejects, &rejects->list.items[i], parcel, &reason);
        hl_document_add_note(&hl_vitals_begin(vitals)->documents.dead_letters, reason.message);
        hl_vitals_end(vitals);
    }
}

hl_status hl_rejects_post(hl_rejects *rejects, const hl_parcel *parcel, hl_pipeline *pipeline, hl_error *err)
{
    hl_dead_limit *limit = &pipeline->dead_limit;
    hl_vec_sort(&rejects->list, by_record);
    if (pipeline->vitals)
        show_in_vitals(rejects, parcel, pipeline->vitals);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < rejects->list.count; i++) {
        const hl_reject *reject = &rejects->list.items[i];
        bool is_first_of_batch = pipeline->pending.dead++ == 0;
        limit->dead++;
        if (is_first_of_batch || !pipeline->dead_folder) {
            blame(rejects, reject, parcel, &limit->latest);
            hl_log(HL_LOG_WARNING, "%s", limit->latest.message);
        }
        if (pipeline->dead_folder)
            status = post(rejects, reject, parcel, pipeline, err);
    }
    return status;
}

void hl_rejects_free(hl_rejects *rejects)
{
    hl_vec_free(&rejects->list);
    hl_buf_free(&rejects->reasons);
}
