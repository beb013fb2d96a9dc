#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

char *hl_text_copy(const char *text)
{
    return text ? hl_text_of_view(hl_view_of(text)) : NULL;
}

char *hl_text_of_view(hl_view view)
{
    char *text = hl_alloc(view.size + 1, 1);
    if (view.size)
        memcpy(text, view.data, view.size);
    return text;
}

char *hl_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return hl_must_have(length < 0 ? NULL : text);
}

char *hl_path_join(const char *dir, const char *name)
{
    return hl_format("%s%s%s", dir, *dir && *name ? "/" : "", name);
}

bool hl_text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool hl_text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

hl_view hl_view_trim(hl_view view)
{
    while (view.size && isspace((unsigned char)view.data[0]))
        view = hl_view_at(view.data + 1, view.size - 1);
    while (view.size && isspace((unsigned char)view.data[view.size - 1]))
        view.size--;
    return view;
}

bool hl_parse_int64(hl_view text, int64_t *out)
{
    bool negative = text.size && text.data[0] == '-';
    size_t at = negative || (text.size && text.data[0] == '+');
    if (at == text.size)
        return false;
    int64_t value = 0;
    for (; at < text.size; at++) {
        int digit = text.data[at] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, negative ? -digit : digit, &value))
            return false;
    }
    *out = value;
    return true;
}

void hl_names_add(hl_names *names, const char *name)
{
    hl_vec_push(names, hl_text_copy(name));
}

bool hl_names_contain(const hl_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void hl_names_sort(hl_names *names)
{
    hl_vec_sort(names, compare_names);
}

void hl_names_free(hl_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    hl_vec_free(names);
}

void hl_names_split(const char *text, char separator, hl_names *out)
{
    while (text && *text) {
        const char *end = strchrnul(text, separator);
        hl_view piece = hl_view_trim(hl_view_at(text, (size_t)(end - text)));
        if (piece.size)
            hl_vec_push(out, hl_text_of_view(piece));
        text = *end ? end + 1 : end;
    }
}

char *hl_names_join(const hl_names *names, const char *separator)
{
    hl_buf joined = {0};
    for (size_t i = 0; i < names->count; i++)
        hl_buf_printf(&joined, "%s%s", i ? separator : "", names->items[i]);
    return hl_buf_take_text(&joined);
}
