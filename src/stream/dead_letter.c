#include "stream/dead_letter.h"

#include <inttypes.h>

#include "base/base64.h"
#include "output/json.h"
#include "output/printable.h"

static void print_bytes(const char *name, hl_view bytes, hl_buf *out)
{
    hl_buf_printf(out, ",\"%s\":%s", name, bytes.data ? "\"" : "null");
    if (!bytes.data)
        return;
    hl_base64_encode(bytes, out);
    hl_buf_append_byte(out, '"');
}

/* A reason may quote bytes that are not UTF-8, which JSON cannot hold. */
static void print_text(const char *before, const char *text, hl_buf *out)
{
    hl_buf printable = {0};
    hl_printable_append(hl_view_of(text), SIZE_MAX, &printable);
    hl_buf_append_text(out, before);
    hl_json_append_string(hl_view_of(hl_buf_text(&printable)), out);
    hl_buf_free(&printable);
}

void hl_dead_letter_print(const hl_dead_letter *letter, hl_buf *out)
{
    const hl_origin *origin = &letter->origin;
    print_text("{\"topic\":", origin->topic, out);
    hl_buf_printf(out, ",\"partition\":%" PRId32 ",\"offset\":%" PRId64, origin->partition, origin->offset);
    if (origin->timestamp_ms < 0)
        hl_buf_append_text(out, ",\"timestamp\":null");
    else
        hl_buf_printf(out, ",\"timestamp\":%" PRId64, origin->timestamp_ms);
    print_text(",\"reason\":", letter->reason, out);
    print_text(",\"format\":", letter->format, out);
    print_bytes("key", origin->key, out);
    print_bytes("value", letter->value, out);
    hl_buf_append_text(out, "}\n");
}

static hl_status parse_bytes(const json_t *text, const char *name, hl_buf *room, hl_view *out, hl_error *err)
{
    *out = (hl_view){0};
    if (!text || json_is_null(text))
        return HL_OK;
    room->size = 0;
    hl_buf_reserve(room, 0);
    if (!json_is_string(text) || !hl_base64_decode(hl_view_at(json_string_value(text), json_string_length(text)), room))
        return hl_fail(err, HL_BAD_INPUT, "not a dead letter: its %s is not base64", name);
    *out = hl_buf_view(room);
    return HL_OK;
}

hl_status hl_dead_letter_parse(hl_dead_letter_parser *parser, hl_view line, hl_dead_letter *out, hl_error *err)
{
    json_error_t problem;
    json_t *key = NULL;
    json_t *value = NULL;
    json_t *timestamp = NULL;
    json_int_t offset = 0;
    int partition = 0;
    *out = (hl_dead_letter){.origin.topic = ""};
    json_decref(parser->json);
    parser->json = json_loadb(line.data, line.size, 0, &problem);
    if (!parser->json ||
        json_unpack_ex(parser->json, &problem, 0, "{s:o, s?o, s?s, s?i, s?I, s?o, s?s, s?s}", "value", &value, "key",
                       &key, "topic", &out->origin.topic, "partition", &partition, "offset", &offset, "timestamp",
                       &timestamp, "format", &out->format, "reason", &out->reason) != 0)
        return hl_fail(err, HL_BAD_INPUT, "not a dead letter: %s", problem.text);
    out->origin.partition = partition;
    out->origin.offset = offset;
    out->origin.timestamp_ms = json_is_integer(timestamp) ? json_integer_value(timestamp) : -1;
    hl_status status = parse_bytes(key, "key", &parser->key, &out->origin.key, err);
    return status == HL_OK ? parse_bytes(value, "value", &parser->value, &out->value, err) : status;
}

void hl_dead_letter_parser_free(hl_dead_letter_parser *parser)
{
    json_decref(parser->json);
    hl_buf_free(&parser->key);
    hl_buf_free(&parser->value);
}
