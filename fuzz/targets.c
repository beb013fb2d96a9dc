#include "targets.h"

#include <stdio.h>

#include "output/json.h"

hl_error fuzz_err;

fuzz_target *fuzz_target_named(const char *name)
{
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {
        {"log", fuzz_log},           {"kryo", fuzz_kryo},           {"avro", fuzz_avro},
        {"hfile", fuzz_hfile},       {"timeline", fuzz_timeline},   {"schemas", fuzz_schemas},
        {"messages", fuzz_messages}, {"delimited", fuzz_delimited}, {"offsets", fuzz_offsets},
        {"options", fuzz_options},   {"thrift", fuzz_thrift},       {"kafka", fuzz_kafka},
    };
    for (size_t i = 0; name && i < HL_COUNT(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    fputs("FUZZ_TARGET must name one of the targets in fuzz/targets.c\n", stderr);
    exit(2);
}

void fuzz_touch(hl_view bytes)
{
    free((void *)fuzz_copy(bytes).data);
}

void fuzz_print_rows(const hl_batch *rows, const hl_field *schema, hl_buf *out)
{
    hl_json_scratch scratch = {0};
    hl_buf dropped = {0};
    for (size_t row = 0; row < rows->length; row++) {
        dropped.size = 0;
        hl_json_append_value(rows, schema, row, &scratch, out ? out : &dropped);
    }
    hl_buf_free(&dropped);
    hl_json_scratch_free(&scratch);
}

hl_view fuzz_take_until(hl_view *input, const char *separator)
{
    const char *found = input->size ? memmem(input->data, input->size, separator, strlen(separator)) : NULL;
    hl_view taken = hl_view_at(input->data, found ? (size_t)(found - input->data) : input->size);
    size_t used = taken.size + (found ? strlen(separator) : 0);
    *input = hl_view_at(input->data + used, input->size - used);
    return taken;
}

hl_view fuzz_copy(hl_view bytes)
{
    char *copy = hl_alloc(bytes.size, 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    return hl_view_at(copy, bytes.size);
}
