/* A byte that chooses the options, a schema or nothing, and messages, with `\n@` after each but the first. A message
 * must give the same row alone as after the others, which pits every decoder's fast path against its general one. */

#include "base/text.h"
#include "decode/decode.h"
#include "targets.h"

#define SEPARATOR "\n@"

typedef HL_VEC(hl_view) messages;

static hl_status pass_over(void *context, size_t message, const char *reason, hl_error *err)
{
    (void)context;
    (void)message;
    (void)err;
    HL_ASSERT(*reason);
    return HL_OK;
}

static void decode(const hl_decoder *model, const hl_field *schema, const hl_view *values, size_t count, hl_buf *out)
{
    hl_decoder *decoder = hl_decoder_clone(model);
    hl_batch rows = hl_column_make(schema);
    uint32_t *origins = hl_alloc(count, sizeof *origins);
    hl_decode_result result;
    HL_ASSERT(hl_decode(decoder, values, count, &(hl_bad_message_handler){pass_over}, &rows, origins, &result,
                        &fuzz_err) == HL_OK);
    HL_ASSERT(result.consumed == count);
    for (size_t i = 0; i < rows.child_count; i++)
        HL_ASSERT(rows.children[i].length == rows.length);
    fuzz_print_rows(&rows, schema, out);
    free(origins);
    hl_column_free(&rows);
    hl_decoder_free(decoder);
}

static void compare_paths(const hl_options *options, const messages *values)
{
    hl_field schema = {0};
    hl_decoder *decoder = NULL;
    hl_buf together = {0};
    hl_buf alone = {0};
    if (hl_input_check_options(options, &fuzz_err) == HL_OK &&
        hl_input_schema(options, NULL, values->items, values->count, &schema, &fuzz_err) == HL_OK &&
        hl_decoder_new(options, &schema, &decoder, &fuzz_err) == HL_OK) {
        decode(decoder, &schema, values->items, values->count, &together);
        for (size_t i = 0; i < values->count; i++)
            decode(decoder, &schema, &values->items[i], 1, &alone);
        HL_ASSERT(hl_view_equal(hl_buf_view(&together), hl_buf_view(&alone)));
    }
    hl_buf_free(&alone);
    hl_buf_free(&together);
    hl_decoder_free(decoder);
    hl_field_free(&schema);
}

static void set(hl_options *options, const char *key, const char *value)
{
    HL_ASSERT(hl_options_set(options, key, value, &fuzz_err) == HL_OK);
}

/* Takes `options`. The choice's two lowest bits are the caller's. */
static void run(hl_options *options, hl_view input)
{
    set(options, "lenient", *input.data & 4 ? "true" : "false");
    set(options, "timezone", *input.data & 8 ? "+08:00" : "UTC");
    if (*input.data & 16)
        set(options, "timestamp-unit", "ms");
    input = hl_view_at(input.data + 1, input.size - 1);
    hl_view schema = fuzz_take_until(&input, SEPARATOR);
    /* The spaces keep it from being taken for a path. */
    char *text = hl_format(" %.*s\n", (int)schema.size, schema.data);
    messages values = {0};
    while (input.size)
        hl_vec_push(&values, fuzz_copy(fuzz_take_until(&input, SEPARATOR)));
    if (!schema.size || hl_options_set(options, "schema", text, &fuzz_err) == HL_OK)
        compare_paths(options, &values);
    for (size_t i = 0; i < values.count; i++)
        free((void *)values.items[i].data);
    hl_vec_free(&values);
    free(text);
    hl_options_free(options);
}

void fuzz_messages(hl_view input)
{
    static const char *const formats[] = {"json", "debezium", "avro", "text"};
    if (!input.size)
        return;
    hl_options *options = hl_options_new();
    set(options, "format", formats[*input.data & 3]);
    run(options, input);
}

void fuzz_delimited(hl_view input)
{
    static const char *const delimiters[] = {",", "\\t", "||", "\\u00e9"};
    if (!input.size)
        return;
    hl_options *options = hl_options_new();
    set(options, "format", "delimited");
    set(options, "delimiter", delimiters[*input.data & 3]);
    run(options, input);
}
