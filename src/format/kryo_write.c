#include <utf8proc.h>

#include "format/avro_wire.h"
#include "format/kryo.h"

enum {
    MAX_MARKED_ASCII = 63,
    REPLACEMENT_CHARACTER = 0xfffd,
};

/* Bytes that are no UTF-8 become what Java makes of them when it reads the same key from a data file. */
static int32_t next_character(hl_view *text)
{
    int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text->data, (utf8proc_ssize_t)text->size, &character);
    size_t taken = size > 0 ? (size_t)size : 1;
    *text = hl_view_at(text->data + taken, text->size - taken);
    return size > 0 ? character : REPLACEMENT_CHARACTER;
}

/* Kryo encodes each UTF-16 unit as if it were a character. */
static void append_unit(int32_t unit, hl_buf *out)
{
    const size_t max_size = 4;
    char *at = hl_buf_reserve(out, max_size);
    out->size += (size_t)utf8proc_encode_char(unit, (utf8proc_uint8_t *)at);
}

static void append_string(hl_view text, hl_buf *out)
{
    size_t units = 0;
    bool is_ascii = true;
    for (hl_view rest = text; rest.size;) {
        int32_t character = next_character(&rest);
        units += character > 0xffff ? 2 : 1;
        is_ascii = is_ascii && character < 0x80;
    }
    if (is_ascii && units > 1 && units <= MAX_MARKED_ASCII) {
        hl_buf_append(out, text.data, text.size - 1);
        hl_buf_append_byte(out, text.data[text.size - 1] | HL_KRYO_TEXT_MARK);
        return;
    }
    size_t low = (units + 1) % HL_KRYO_LENGTH_GOES_ON;
    size_t high = (units + 1) / HL_KRYO_LENGTH_GOES_ON;
    hl_buf_append_byte(out, HL_KRYO_TEXT_MARK | (high ? HL_KRYO_LENGTH_GOES_ON : 0) | (int)low);
    if (high)
        hl_avro_append_varint(out, high);
    while (text.size) {
        int32_t character = next_character(&text);
        if (character > 0xffff) {
            append_unit(0xd800 + ((character - 0x10000) >> 10), out);
            character = 0xdc00 + (character & 0x3ff);
        }
        append_unit(character, out);
    }
}

static void begin_object(int class_number, const char *class_name, bool is_first_use, hl_buf *out)
{
    hl_buf_append_byte(out, HL_KRYO_NAMED);
    hl_buf_append_byte(out, class_number);
    if (is_first_use)
        append_string(hl_view_of(class_name), out);
    hl_buf_append_byte(out, HL_KRYO_NEW);
}

void hl_kryo_append_deletes(const char *partition, const hl_column *keys, hl_buf *out)
{
    begin_object(0, "[L" HL_KRYO_DELETE_CLASS ";", true, out);
    hl_avro_append_varint(out, keys->length + 1);
    for (size_t row = 0; row < keys->length; row++) {
        begin_object(1, HL_KRYO_DELETE_CLASS, row == 0, out);
        begin_object(2, HL_KRYO_KEY_CLASS, row == 0, out);
        hl_buf_append_byte(out, HL_KRYO_NEW);
        append_string(hl_view_of(partition), out);
        hl_buf_append_byte(out, HL_KRYO_NEW);
        append_string(hl_column_view(keys, row), out);
        hl_buf_append_byte(out, HL_KRYO_INT);
        hl_avro_append_long(out, 0);
    }
}
