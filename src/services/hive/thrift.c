/* Building trees and looking into them. */

#include "services/hive/thrift.h"

#include "base/text.h"

hl_thrift hl_thrift_number(hl_thrift_type type, uint64_t number)
{
    return (hl_thrift){.type = type, .number = number};
}

hl_thrift hl_thrift_string(const char *text)
{
    return (hl_thrift){.type = HL_THRIFT_STRING, .number = strlen(text), .text = hl_text_copy(text)};
}

hl_thrift hl_thrift_struct(void)
{
    return (hl_thrift){.type = HL_THRIFT_STRUCT};
}

hl_thrift hl_thrift_list(hl_thrift_type item_type)
{
    return (hl_thrift){.type = HL_THRIFT_LIST, .item_type = item_type};
}

hl_thrift hl_thrift_copy(const hl_thrift *value)
{
    hl_thrift copy = {value->type, value->key_type, value->item_type, value->id, value->number};
    if (value->text)
        copy.text = hl_text_of_view(hl_view_at(value->text, value->number));
    for (size_t i = 0; i < value->items.count; i++)
        hl_vec_push(&copy.items, hl_thrift_copy(&value->items.items[i]));
    return copy;
}

void hl_thrift_free(hl_thrift *value)
{
    for (size_t i = 0; i < value->items.count; i++)
        hl_thrift_free(&value->items.items[i]);
    hl_vec_free(&value->items);
    free(value->text);
    *value = (hl_thrift){0};
}

static size_t position_of_field(const hl_thrift *record, int id)
{
    size_t at = 0;
    while (at < record->items.count && record->items.items[at].id != id)
        at++;
    return at;
}

void hl_thrift_set(hl_thrift *record, int id, hl_thrift value)
{
    size_t at = position_of_field(record, id);
    if (at == record->items.count)
        hl_vec_push(&record->items, (hl_thrift){0});
    hl_thrift_free(&record->items.items[at]);
    value.id = (int16_t)id;
    record->items.items[at] = value;
}

void hl_thrift_set_text(hl_thrift *record, int id, const char *text)
{
    hl_thrift_set(record, id, hl_thrift_string(text));
}

const hl_thrift *hl_thrift_get(const hl_thrift *record, int id, hl_thrift_type type)
{
    static const hl_thrift nothing;
    size_t at = position_of_field(record, id);
    bool is_there = record->type == HL_THRIFT_STRUCT && at < record->items.count;
    return is_there && record->items.items[at].type == type ? &record->items.items[at] : &nothing;
}

hl_thrift *hl_thrift_edit(hl_thrift *record, int id, hl_thrift_type type)
{
    const hl_thrift *field = hl_thrift_get(record, id, type);
    bool holds_strings = field->key_type == HL_THRIFT_STRING && field->item_type == HL_THRIFT_STRING;
    if (field->type != type || (type == HL_THRIFT_MAP && !holds_strings))
        hl_thrift_set(record, id, (hl_thrift){type, HL_THRIFT_STRING, HL_THRIFT_STRING});
    return &record->items.items[position_of_field(record, id)];
}

const char *hl_thrift_text(const hl_thrift *record, int id)
{
    const char *text = hl_thrift_get(record, id, HL_THRIFT_STRING)->text;
    return text ? text : "";
}

static size_t position_of_key(const hl_thrift *map, const char *key)
{
    size_t at = 0;
    while (at < map->items.count && !(map->items.items[at].text && strcmp(map->items.items[at].text, key) == 0))
        at += 2;
    return at;
}

const char *hl_thrift_map_get(const hl_thrift *map, const char *key)
{
    size_t at = position_of_key(map, key);
    return at < map->items.count ? map->items.items[at + 1].text : NULL;
}

bool hl_thrift_map_set(hl_thrift *map, const char *key, const char *value)
{
    const char *old = hl_thrift_map_get(map, key);
    if (old && value ? strcmp(old, value) == 0 : old == value)
        return false;
    if (old) {
        hl_thrift *entry = &map->items.items[position_of_key(map, key)];
        hl_thrift_free(&entry[0]);
        hl_thrift_free(&entry[1]);
        map->items.count -= 2;
        memmove(entry, &map->items.items[map->items.count], 2 * sizeof *entry);
    }
    if (value) {
        hl_vec_push(&map->items, hl_thrift_string(key));
        hl_vec_push(&map->items, hl_thrift_string(value));
    }
    return true;
}
