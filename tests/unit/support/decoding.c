#include "support/decoding.h"

#include "base/text.h"
#include "decode/schema_text.h"
#include "output/json.h"
#include "support/check.h"

hl_options *options_of(const char *lines)
{
    hl_options *options = hl_options_new();
    hl_names entries = {0};
    hl_names_split(lines, '\n', &entries);
    for (size_t i = 0; i < entries.count; i++) {
        char *equals = strchrnul(entries.items[i], '=');
        assert_int_equal(*equals, '=');
        *equals = '\0';
        assert_ok(hl_options_set(options, entries.items[i], equals + 1, &test_err));
    }
    hl_names_free(&entries);
    return options;
}

static void replace(char *text, size_t size, char from, char to)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == from)
            text[i] = to;
}

test_messages messages_of(const char *lines)
{
    test_messages messages = {0};
    for (const char *end = lines; *end; lines = end + 1) {
        end = strchrnul(lines, '\n');
        size_t size = (size_t)(end - lines);
        char *message = hl_alloc(size, 1);
        memcpy(message, lines, size);
        replace(message, size, '\'', '"');
        hl_vec_push(&messages, hl_view_at(message, size));
    }
    return messages;
}

void messages_free(test_messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        free((void *)messages->items[i].data);
    hl_vec_free(messages);
}

static hl_status keep_reason(void *reasons, size_t message, const char *reason, hl_error *err)
{
    (void)err;
    ((char **)reasons)[message] = hl_text_copy(reason);
    return HL_OK;
}

static void decode_with(__typeof__(hl_decoder_new) *make_decoder, const char *option_lines, const char *ddl,
                        const test_messages *messages, hl_buf *out)
{
    hl_options *options = options_of(option_lines);
    hl_field schema;
    hl_decoder *decoder;
    assert_ok(hl_ddl_parse_schema(hl_view_of(ddl), &schema, &test_err));
    assert_ok(make_decoder(options, &schema, &decoder, &test_err));
    hl_batch rows = hl_column_make(&schema);
    uint32_t *origins = hl_alloc(messages->count, sizeof *origins);
    char **reasons = (char **)hl_alloc(messages->count, sizeof *reasons);
    hl_bad_message_handler handler = {keep_reason, (void *)reasons};
    hl_decode_result result;
    assert_ok(hl_decode(decoder, messages->items, messages->count, &handler, &rows, origins, &result, &test_err));

    hl_json_scratch scratch = {0};
    size_t row = 0;
    for (size_t i = 0; i < result.consumed; i++) {
        hl_buf_append_text(out, i ? "\n" : "");
        if (reasons[i]) {
            hl_buf_printf(out, "!%s", reasons[i]);
        } else {
            assert_int_equal(origins[row], i);
            hl_json_append_value(&rows, &schema, row++, &scratch, out);
        }
        free(reasons[i]);
    }
    assert_int_equal(rows.length, row);
    for (size_t i = 0; i < rows.child_count; i++)
        assert_int_equal(rows.children[i].length, row);
    replace(out->data, out->size, '"', '\'');

    hl_json_scratch_free(&scratch);
    free((void *)reasons);
    free(origins);
    hl_column_free(&rows);
    hl_decoder_free(decoder);
    hl_field_free(&schema);
    hl_options_free(options);
}

void decode_as_text(const char *option_lines, const char *ddl, const test_messages *messages, hl_buf *out)
{
    decode_with(hl_decoder_new, option_lines, ddl, messages, out);
}

void decode_keys_as_text(const char *option_lines, const char *ddl, const test_messages *keys, hl_buf *out)
{
    decode_with(hl_key_decoder_new, option_lines, ddl, keys, out);
}

void assert_decoded(const char *option_lines, const char *ddl, const char *lines, const char *wanted)
{
    test_messages messages = messages_of(lines);
    hl_buf got = {0};
    decode_as_text(option_lines, ddl, &messages, &got);
    assert_text(&got, wanted);
    messages_free(&messages);
}
