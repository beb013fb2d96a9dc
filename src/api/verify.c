#include "services/verify.h"

hl_status hl_verify(const char *location, const hl_options *options, const hl_verify_observer *observer,
                    struct ArrowArrayStream *out, hl_verify_summary *summary, hl_error *err)
{
    *out = (struct ArrowArrayStream){0};
    *summary = (hl_verify_summary){0};
    hl_storage *storage = NULL;
    hl_result findings = {0};
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    hl_status status = hl_storage_open(location, options, &storage, err);
    if (status == HL_OK)
        status = hl_verify_table(storage, options, &runtime, observer, &findings, summary, err);
    if (status == HL_OK)
        hl_result_export(&findings, out);
    hl_result_free(&findings);
    hl_storage_free(storage);
    hl_runtime_free(&runtime);
    return status;
}
