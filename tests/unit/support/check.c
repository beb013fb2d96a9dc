#include "support/check.h"

#include "base/local_file.h"
#include "base/text.h"

hl_error test_err;

void check_status(hl_status got, hl_status wanted, const char *part, const char *file, int line)
{
    if (got != wanted || (part && !strstr(test_err.message, part)))
        fail_msg("%s:%d: wanted status %d '%s', got %d '%s'", file, line, wanted, part ? part : "", got,
                 got == HL_OK ? "" : test_err.message);
}

int make_scratch_storage(void **state)
{
    char *path = hl_path_join(hl_spill_dir(), "hoodlet-test-XXXXXX");
    hl_options *options = hl_options_new();
    hl_storage *storage = NULL;
    bool is_made = mkdtemp(path) && hl_storage_open(path, options, &storage, &test_err) == HL_OK;
    hl_options_free(options);
    free(path);
    *state = storage;
    return is_made ? 0 : -1;
}

int remove_scratch_storage(void **state)
{
    hl_storage *storage = *state;
    hl_status status = storage->ops->remove_tree(storage, "", &test_err);
    hl_storage_free(storage);
    return status == HL_OK ? 0 : -1;
}
