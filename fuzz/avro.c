/* An Avro container file, both as Hudi's metadata and as a user's rows. */

#include "format/avro.h"

#include "format/avro_file.h"
#include "targets.h"

/* Rows without fields take no bytes, so a small file may rightly hold billions. */
enum {
    MOST_BATCHES = 8
};

void fuzz_avro(hl_view input)
{
    json_t *value = NULL;
    if (hl_avro_container_decode(input, &value, &fuzz_err) == HL_OK)
        json_decref(value);

    hl_input *bytes = hl_input_of_bytes(input, "file");
    hl_avro_file *file = NULL;
    hl_batch rows = {0};
    if (hl_avro_file_open(bytes, &file, &fuzz_err) == HL_OK)
        for (int i = 0; i < MOST_BATCHES && hl_avro_file_next(file, &rows, &fuzz_err) == HL_OK && rows.length; i++)
            fuzz_print_rows(&rows, hl_avro_file_schema(file), NULL);
    hl_column_free(&rows);
    hl_avro_file_free(file);
    hl_input_close(bytes);
}
