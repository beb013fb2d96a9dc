#include "support/json_rows.h"

#include "base/text.h"
#include "decode/decode.h"
#include "output/lines.h"
#include "support/check.h"

static char *replace_all(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from));)
        *at = to;
    return text;
}

static hl_status stop_at_bad_line(void *context, size_t message, const char *reason, hl_error *err)
{
    (void)context;
    (void)message;
    return hl_fail(err, HL_BAD_INPUT, "%s", reason);
}

hl_batch batch_of_json(const hl_field *schema, const char *lines)
{
    hl_options *options = hl_options_new();
    hl_decoder *decoder = NULL;
    assert_ok(hl_decoder_new(options, schema, &decoder, &test_err));
    hl_batch rows = hl_column_make(schema);
    hl_names messages = {0};
    hl_names_split(lines, '\n', &messages);
    for (size_t i = 0; i < messages.count; i++) {
        hl_view message = hl_view_of(replace_all(messages.items[i], '\'', '"'));
        hl_bad_message_handler handler = {stop_at_bad_line, NULL};
        uint32_t origin;
        hl_decode_result result;
        assert_ok(hl_decode(decoder, &message, 1, &handler, &rows, &origin, &result, &test_err));
    }
    hl_names_free(&messages);
    hl_decoder_free(decoder);
    hl_options_free(options);
    return rows;
}

char *json_of_batch(const hl_field *schema, const hl_batch *rows)
{
    hl_buf text = {0};
    hl_jsonl_format.append_rows(schema, rows, &text);
    return replace_all(hl_buf_take_text(&text), '"', '\'');
}
