/* The quick form, which needs no Clang: `FUZZ_TARGET=log fuzz_seeded ROUNDS FILE...` gives the target each file, and
 * then ROUNDS damaged copies of them, always the same ones. */

#include <stdio.h>

#include "base/local_file.h"
#include "support/bytes.h"
#include "targets.h"

int main(int count, char **arguments)
{
    fuzz_target *target = fuzz_target_named(getenv("FUZZ_TARGET"));
    HL_ASSERT(count > 2);
    size_t seed_count = (size_t)count - 2;
    hl_buf *seeds = hl_alloc(seed_count, sizeof *seeds);
    for (size_t i = 0; i < seed_count; i++) {
        HL_ASSERT(hl_local_file_read(arguments[i + 2], HL_MIB, &seeds[i], &fuzz_err) == HL_OK);
        target(hl_buf_view(&seeds[i]));
    }
    hl_random random = {1};
    size_t rounds = strtoul(arguments[1], NULL, 10);
    for (size_t round = 0; round < rounds; round++) {
        hl_buf damaged = damaged_copy(hl_buf_view(&seeds[round % seed_count]), &random);
        target(hl_buf_view(&damaged));
        hl_buf_free(&damaged);
    }
    for (size_t i = 0; i < seed_count; i++)
        hl_buf_free(&seeds[i]);
    free(seeds);
    printf("Done %zu runs\n", seed_count + rounds);
    return 0;
}
