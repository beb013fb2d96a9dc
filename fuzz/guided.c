/* libFuzzer's entry points, for the target that FUZZ_TARGET names. */

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_target *target;
    if (!target)
        target = fuzz_target_named(getenv("FUZZ_TARGET"));
    target(hl_view_at(data, size));
    return 0;
}
