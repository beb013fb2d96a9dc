/* Kafka offsets in each of their four spellings. Ours must read back as it was written. */

#include "stream/offsets.h"

#include "base/text.h"
#include "targets.h"

static void check_round_trip(const hl_offsets *offsets)
{
    hl_buf first = {0};
    hl_buf second = {0};
    hl_offsets again = {0};
    hl_offsets_print(offsets, &first);
    HL_ASSERT(hl_offsets_parse(hl_buf_text(&first), &again, &fuzz_err) == HL_OK);
    hl_offsets_print(&again, &second);
    HL_ASSERT(hl_view_equal(hl_buf_view(&first), hl_buf_view(&second)));
    hl_offsets_free(&again);
    hl_buf_free(&second);
    hl_buf_free(&first);
}

void fuzz_offsets(hl_view input)
{
    /* The first two are found in commits, from where they are copied into later ones. */
    static __typeof__(hl_offsets_parse) *const parsers[] = {hl_offsets_parse, hl_offsets_parse_streamer,
                                                            hl_offsets_parse_spark, hl_offsets_parse_assignment};
    char *text = hl_text_of_view(input);
    for (size_t i = 0; i < HL_COUNT(parsers); i++) {
        hl_offsets offsets = {0};
        if (parsers[i](text, &offsets, &fuzz_err) == HL_OK && i < 2)
            check_round_trip(&offsets);
        hl_offsets_free(&offsets);
    }
    free(text);
}
