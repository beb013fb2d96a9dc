/* A schema in DDL, or in the JSON of Avro or Spark. What a table would store of it must mean the same again. */

#include "base/text.h"
#include "decode/schema_text.h"
#include "format/avro.h"
#include "targets.h"

static void check_stored_form(const hl_field *schema)
{
    hl_buf json = {0};
    hl_field stored = {0};
    if (hl_avro_schema_print(schema, "table", &json, &fuzz_err) == HL_OK) {
        HL_ASSERT(hl_avro_schema_parse(hl_buf_view(&json), &stored, &fuzz_err) == HL_OK);
        HL_ASSERT(hl_field_same_type(schema, &stored));
    }
    hl_field_free(&stored);
    hl_buf_free(&json);
}

void fuzz_schemas(hl_view input)
{
    /* The spaces keep it from being taken for a path. */
    char *text = hl_format(" %.*s\n", (int)input.size, input.data);
    hl_field schema;
    if (hl_schema_text_load(text, &schema, &fuzz_err) == HL_OK)
        check_stored_form(&schema);
    (void)!hl_avro_schema_check_writable(input, &fuzz_err);
    hl_field_free(&schema);
    free(text);
}
