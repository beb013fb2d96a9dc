#include "base/properties.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/text.h"

static hl_property *find(const hl_properties *properties, const char *key)
{
    for (size_t i = 0; i < properties->count; i++)
        if (strcmp(properties->items[i].key, key) == 0)
            return &properties->items[i];
    return NULL;
}

const char *hl_properties_get(const hl_properties *properties, const char *key)
{
    const hl_property *found = find(properties, key);
    return found ? found->value : NULL;
}

void hl_properties_set(hl_properties *properties, const char *key, const char *value)
{
    char *copy = hl_text_copy(value);
    hl_property *found = find(properties, key);
    if (!found) {
        if (copy)
            hl_vec_push(properties, (hl_property){hl_text_copy(key), copy});
        return;
    }
    free(found->value);
    found->value = copy;
    if (!copy) {
        free(found->key);
        properties->count--;
        memmove(found, found + 1, (size_t)(properties->items + properties->count - found) * sizeof *found);
    }
}

void hl_properties_free(hl_properties *properties)
{
    for (size_t i = 0; i < properties->count; i++) {
        free(properties->items[i].key);
        free(properties->items[i].value);
    }
    hl_vec_free(properties);
}

typedef struct scanner {
    const char *at;
    const char *end;
    size_t line;
} scanner;

static bool next_is(const scanner *in, const char *set)
{
    return in->at < in->end && *in->at && strchr(set, *in->at);
}

static void skip(scanner *in, const char *set)
{
    while (next_is(in, set))
        in->at++;
}

static bool skip_line_break(scanner *in)
{
    const char *start = in->at;
    in->at += next_is(in, "\r");
    in->at += next_is(in, "\n");
    in->line += in->at != start;
    return in->at != start;
}

/* The four hexadecimal digits after "\u"; -1 if they are not there. */
static int32_t read_unit(scanner *in)
{
    char digits[5] = {0};
    for (size_t i = 0; i < 4; i++) {
        if (in->at == in->end || !isxdigit((unsigned char)*in->at))
            return -1;
        digits[i] = *in->at++;
    }
    return (int32_t)strtol(digits, NULL, 16);
}

static bool read_code_point(scanner *in, hl_buf *out)
{
    int32_t point = read_unit(in);
    if (point >= 0xd800 && point < 0xdc00 && in->end - in->at >= 2 && memcmp(in->at, "\\u", 2) == 0) {
        in->at += 2;
        int32_t low = read_unit(in);
        point = low >= 0xdc00 && low < 0xe000 ? 0x10000 + ((point - 0xd800) << 10) + (low - 0xdc00) : -1;
    }
    if (point <= 0 || !utf8proc_codepoint_valid(point))
        return false;
    out->size += (size_t)utf8proc_encode_char(point, (utf8proc_uint8_t *)hl_buf_reserve(out, 4));
    return true;
}

static bool read_until(scanner *in, const char *stops, hl_buf *out)
{
    static const char letters[] = "tnrf";
    out->size = 0;
    while (in->at < in->end && !next_is(in, stops)) {
        char next = *in->at++;
        if (next != '\\') {
            hl_buf_append_byte(out, next);
        } else if (skip_line_break(in)) {
            skip(in, " \t\f");
        } else if (next_is(in, "u")) {
            in->at++;
            if (!read_code_point(in, out))
                return false;
        } else if (next_is(in, letters)) {
            hl_buf_append_byte(out, "\t\n\r\f"[strchr(letters, *in->at++) - letters]);
        } else if (in->at < in->end) {
            hl_buf_append_byte(out, *in->at++);
        }
    }
    return true;
}

/* Around the separator, a continued line counts as white space. */
static void skip_blanks(scanner *in)
{
    for (;;) {
        skip(in, " \t\f");
        scanner ahead = *in;
        ahead.at += next_is(in, "\\");
        if (ahead.at == in->at || !skip_line_break(&ahead))
            return;
        *in = ahead;
    }
}

static bool read_entry(scanner *in, hl_buf *key, hl_buf *value)
{
    if (!read_until(in, "=: \t\f\r\n", key))
        return false;
    skip_blanks(in);
    in->at += next_is(in, "=:");
    skip_blanks(in);
    return read_until(in, "\r\n", value);
}

hl_status hl_properties_parse(hl_view text, hl_properties *out, hl_error *err)
{
    if (text.size == 0)
        return HL_OK;
    if (memchr(text.data, '\0', text.size))
        return hl_fail(err, HL_BAD_INPUT, "it holds zero bytes, so it is not UTF-8 text (was it saved as UTF-16?)");
    scanner in = {text.data, text.data + text.size, 1};
    if (text.size >= 3 && memcmp(in.at, "\xef\xbb\xbf", 3) == 0)
        in.at += 3;

    hl_buf key = {0};
    hl_buf value = {0};
    hl_status status = HL_OK;
    while (status == HL_OK && (skip(&in, " \t\f"), in.at < in.end)) {
        if (skip_line_break(&in))
            continue;
        if (next_is(&in, "#!")) {
            while (in.at < in.end && !next_is(&in, "\r\n"))
                in.at++;
        } else if (read_entry(&in, &key, &value)) {
            hl_properties_set(out, hl_buf_text(&key), hl_buf_text(&value));
        } else {
            status = hl_fail(err, HL_BAD_INPUT,
                             "line %zu: \\u needs four hexadecimal digits; write \\\\ for a backslash", in.line);
        }
    }
    hl_buf_free(&key);
    hl_buf_free(&value);
    return status;
}

static void print_escaped(const char *text, bool is_key, hl_buf *out)
{
    static const char controls[] = "\t\n\r\f";
    for (const char *at = text; *at;) {
        int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &point);
        if (size < 0) { /* Not UTF-8: Java reads such a byte as Latin-1. */
            point = (unsigned char)*at;
            size = 1;
        }
        if (point > 0xffff)
            hl_buf_printf(out, "\\u%04X\\u%04X", 0xd800 + ((point - 0x10000) >> 10), 0xdc00 + (point & 0x3ff));
        else if (strchr(controls, *at))
            hl_buf_printf(out, "\\%c", "tnrf"[strchr(controls, *at) - controls]);
        else if (point < 0x20 || point > 0x7e)
            hl_buf_printf(out, "\\u%04X", point);
        else if (strchr("\\:=#!", point) || (point == ' ' && (is_key || at == text)))
            hl_buf_printf(out, "\\%c", point);
        else
            hl_buf_append_byte(out, point);
        at += size;
    }
}

void hl_properties_print(const hl_properties *properties, hl_buf *out)
{
    for (size_t i = 0; i < properties->count; i++) {
        print_escaped(properties->items[i].key, true, out);
        hl_buf_append_byte(out, '=');
        print_escaped(properties->items[i].value, false, out);
        hl_buf_append_byte(out, '\n');
    }
}
