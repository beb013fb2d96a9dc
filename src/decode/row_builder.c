#include "decode/row_builder.h"

#include <xxhash.h>

#include "decode/members.h"
#include "decode/numeral.h"
#include "decode/typed_value.h"
#include "decode/value.h"
#include "table/schema.h"

enum {
    MAX_SHOWN_VALUE = 200,
    /* Unknown names are remembered so that they are found fast, but a stream may hold no end of them. */
    MAX_REMEMBERED_BYTES = 1 << 20,
};

/* A field of the schema, with what is needed to fill it. */
typedef struct target {
    const hl_field *field;
    char *path;
    unsigned roles;
    bool is_ignored;
    hl_members members; /* Of a struct. */
    struct target *children;
} target;

struct hl_row_builder {
    const hl_input_rules *rules;
    hl_notices *notices;
    target root;
    size_t remembered_bytes;
    hl_row_outcome outcome; /* Of the record in progress. */
    bool is_delete;
    hl_buf reason;
    hl_buf name;
    hl_buf spelling;                   /* Of a typed value. */
    HL_VEC(const hl_token *) map_keys; /* A stack of hash tables, one for each map in progress. */
};

static void target_init(target *self, const hl_input_rules *rules, const hl_field *field, char *path)
{
    *self = (target){.field = field, .path = path, .roles = hl_input_rules_roles(rules, path)};
    self->children = hl_alloc(field->child_count, sizeof *self);
    if (field->type == HL_TYPE_STRUCT)
        hl_members_init(&self->members);
    for (size_t i = 0; i < field->child_count; i++) {
        const hl_field *child = &field->children[i];
        target *inner = &self->children[i];
        target_init(inner, rules, child,
                    field->type == HL_TYPE_STRUCT ? hl_dotted_name(path, child->name) : hl_text_copy(path));
        inner->is_ignored = rules->reads_only_keys && !(inner->roles & (HL_ROLE_KEY | HL_ROLE_PARTITION));
        if (field->type == HL_TYPE_STRUCT)
            hl_members_add(&self->members, hl_view_of(child->name), inner->is_ignored ? -1 : (ptrdiff_t)i);
    }
}

static void target_free(target *self)
{
    for (size_t i = 0; i < self->field->child_count; i++)
        target_free(&self->children[i]);
    hl_members_free(&self->members);
    free(self->children);
    free(self->path);
}

hl_row_builder *hl_row_builder_new(const hl_input_rules *rules, const hl_field *schema, hl_notices *notices)
{
    hl_row_builder *builder = hl_new(hl_row_builder);
    builder->rules = rules;
    builder->notices = notices;
    target_init(&builder->root, rules, schema, hl_text_copy(""));
    return builder;
}

void hl_row_builder_free(hl_row_builder *builder)
{
    if (!builder)
        return;
    target_free(&builder->root);
    hl_buf_free(&builder->reason);
    hl_buf_free(&builder->name);
    hl_buf_free(&builder->spelling);
    hl_vec_free(&builder->map_keys);
    free(builder);
}

static bool refuse(hl_row_builder *self, const target *to, const hl_token *token, const char *why)
{
    hl_buf *reason = &self->reason;
    reason->size = 0;
    hl_buf_printf(reason, "field %s: ", to->path);
    size_t limit = reason->size + MAX_SHOWN_VALUE;
    hl_token_print(token, reason);
    if (reason->size > limit) {
        while ((reason->data[limit] & 0xc0) == 0x80) /* Not within a character. */
            limit--;
        reason->size = limit;
        hl_buf_append_text(reason, "...");
    }
    hl_buf_append_text(reason, " does not fit type ");
    hl_field_print_type(to->field, reason);
    hl_buf_printf(reason, ": %s", why);
    self->outcome.reason = hl_buf_text(reason);
    return false;
}

static bool append_null(hl_row_builder *self, const target *to, hl_column *column)
{
    if (!to->field->nullable && !to->is_ignored && !self->is_delete)
        return refuse(self, to, &(hl_token){.kind = HL_TOKEN_NULL}, "the field is NOT NULL");
    hl_column_append_null(column);
    return true;
}

static bool misfit(hl_row_builder *self, const target *to, const hl_token *token, const char *why, hl_column *column)
{
    self->outcome.exceeds_schema = true;
    if (!self->rules->is_lenient || to->roles || !to->field->nullable)
        return refuse(self, to, token, why);
    self->outcome.nulled++;
    hl_column_append_null(column);
    return true;
}

/* Dropping it like any other unknown field would turn a delete into an update. */
static bool is_delete_flag(const hl_row_builder *self, const target *to, hl_view name)
{
    return to == &self->root && self->rules->heeds_unlisted_deletes &&
           hl_view_equal(name, hl_view_of(HL_IS_DELETED_FIELD));
}

static bool read_delete_flag(hl_row_builder *self, const hl_token *token)
{
    if (token->kind == HL_TOKEN_NULL)
        return true;
    hl_view text = token->kind < HL_TOKEN_OBJECT ? hl_value_trim(token->text) : hl_view_of("");
    const char *why = hl_value_parse_boolean(text, &self->outcome.deletes);
    const hl_field flag = {.type = HL_TYPE_BOOLEAN};
    return !why || refuse(self, &(target){.field = &flag, .path = (char[]){HL_IS_DELETED_FIELD}}, token, why);
}

/* For a name that was not met before. Returns the child that it fills, or -1. */
static ptrdiff_t learn_name(hl_row_builder *self, target *to, hl_view name)
{
    uint32_t known = hl_input_rules_find_column(self->rules, &to->members, name, &self->name);
    if (!known && !self->rules->evolves && !self->rules->reads_only_keys && !is_delete_flag(self, to, name) &&
        !hl_is_meta_column_name(hl_buf_text(&self->name))) {
        char *path = hl_dotted_name(to->path, hl_buf_text(&self->name));
        hl_notices_field_is_dropped(self->notices, path);
        free(path);
    }
    ptrdiff_t child = to->members.list.items[known].child;
    if (self->remembered_bytes + name.size < MAX_REMEMBERED_BYTES) {
        self->remembered_bytes += name.size + sizeof(hl_member);
        hl_members_add(&to->members, name, child);
    }
    return child;
}

static bool append_any(hl_row_builder *self, target *to, const hl_token *token, hl_column *column);

/* The commonest cases, where the parser has done all the work. */
__attribute__((always_inline)) static inline bool append_value(hl_row_builder *self, target *to, const hl_token *token,
                                                               hl_column *column)
{
    if (column->type == HL_TYPE_STRING && token->kind == HL_TOKEN_STRING)
        hl_append_padded_string(token->text, column);
    else if (column->type == HL_TYPE_STRING && token->kind == HL_TOKEN_CELL)
        hl_column_append_view(column, token->text);
    else if (column->type == HL_TYPE_DOUBLE && (token->kind == HL_TOKEN_REAL || token->kind == HL_TOKEN_DOUBLE))
        hl_column_append_double(column, token->real);
    else if (column->type == HL_TYPE_LONG && hl_token_is_integer(token))
        hl_column_append_int64(column, token->integer);
    else if (column->type == HL_TYPE_INT && hl_token_is_integer(token) && token->integer == (int32_t)token->integer)
        hl_column_append_int32(column, (int32_t)token->integer);
    else
        return append_any(self, to, token, column);
    return true;
}

static bool append_struct(hl_row_builder *self, target *to, const hl_token *object, hl_column *column)
{
    size_t row = column->length;
    size_t filled = 0;
    uint32_t member = 0;
    HL_FOR_EACH_INSIDE (item, object) {
        member = hl_members_next(&to->members, member, item->name);
        ptrdiff_t child = member ? to->members.list.items[member].child : learn_name(self, to, item->name);
        if (child < 0) {
            self->outcome.exceeds_schema |= item->kind != HL_TOKEN_NULL;
            if (is_delete_flag(self, to, item->name) && !read_delete_flag(self, item))
                return false;
            continue;
        }
        hl_column *values = &column->children[child];
        if (values->length > row)
            hl_column_truncate(values, row);
        else
            filled++;
        if (!append_value(self, &to->children[child], item, values))
            return false;
    }
    for (size_t i = 0; filled < column->child_count && i < column->child_count; i++)
        if (column->children[i].length == row && !append_null(self, &to->children[i], &column->children[i]))
            return false;
    hl_column_end_row(column);
    return true;
}

static bool append_array(hl_row_builder *self, target *to, const hl_token *array, hl_column *column)
{
    HL_FOR_EACH_INSIDE (item, array) {
        if (!append_value(self, &to->children[0], item, &column->children[0]))
            return false;
    }
    hl_column_end_elements(column);
    return true;
}

static const hl_token **place_of_key(const hl_row_builder *self, size_t start, size_t size, hl_view key)
{
    for (size_t at = XXH3_64bits(key.data, key.size);; at++) {
        const hl_token **place = &self->map_keys.items[start + (at & (size - 1))];
        if (!*place || hl_view_equal((*place)->name, key))
            return place;
    }
}

static bool append_map(hl_row_builder *self, target *to, const hl_token *object, hl_column *column)
{
    size_t start = self->map_keys.count;
    size_t size = 2;
    while (size < 2 * (size_t)object->span)
        size *= 2;
    hl_vec_reserve(&self->map_keys, start + size);
    memset((void *)(self->map_keys.items + start), 0, size * sizeof(const hl_token *));
    self->map_keys.count += size;
    HL_FOR_EACH_INSIDE (item, object)
        *place_of_key(self, start, size, item->name) = item;

    target *entry = &to->children[0];
    hl_column *entries = &column->children[0];
    HL_FOR_EACH_INSIDE (item, object) {
        if (*place_of_key(self, start, size, item->name) != item)
            continue;
        hl_token key = {.kind = HL_TOKEN_CELL, .text = item->name, .span = 1};
        if (!append_value(self, &entry->children[0], &key, &entries->children[0]) ||
            !append_value(self, &entry->children[1], item, &entries->children[1]))
            return false;
        hl_column_end_row(entries);
    }
    self->map_keys.count = start;
    hl_column_end_elements(column);
    return true;
}

/* As a number, 007 would be the same key as 7. */
static bool is_padded_key(const target *to, const hl_token *token, hl_view number)
{
    hl_numeral numeral;
    return (to->roles & HL_ROLE_KEY) && token->kind == HL_TOKEN_CELL && hl_numeral_parse(number, &numeral) &&
           numeral.has_padding;
}

static bool append_typed(hl_row_builder *self, target *to, const hl_token *token, hl_column *column)
{
    const char *why;
    if (hl_typed_value_append(to->field, token, column, &why))
        return !why || misfit(self, to, token, why, column);
    hl_token spelt = hl_typed_value_spell(token, &self->spelling);
    return append_any(self, to, &spelt, column);
}

static bool append_any(hl_row_builder *self, target *to, const hl_token *token, hl_column *column)
{
    hl_type type = column->type;
    if (token->kind == HL_TOKEN_NULL ||
        (token->kind == HL_TOKEN_CELL && type != HL_TYPE_STRING && !hl_value_trim(token->text).size))
        return append_null(self, to, column);
    if (type == HL_TYPE_ARRAY)
        return token->kind == HL_TOKEN_ARRAY ? append_array(self, to, token, column)
                                             : misfit(self, to, token, "it is not an array", column);
    if (hl_type_is_nested(type) && token->kind != HL_TOKEN_OBJECT)
        return misfit(self, to, token, "it is not an object", column);
    if (hl_type_is_nested(type))
        return type == HL_TYPE_MAP ? append_map(self, to, token, column) : append_struct(self, to, token, column);

    if (hl_token_is_typed(token))
        return append_typed(self, to, token, column);
    if (token->kind == HL_TOKEN_OBJECT || token->kind == HL_TOKEN_ARRAY) {
        if (type != HL_TYPE_STRING)
            return misfit(self, to, token, "it is not a single value", column);
        hl_token_print(token, &column->values);
        hl_column_end_bytes(column);
        return true;
    }
    if (type == HL_TYPE_BINARY && token->kind != HL_TOKEN_STRING && token->kind != HL_TOKEN_CELL)
        return misfit(self, to, token, "it is not a base64 string", column);
    char room[HL_COMMA_NUMBER_SIZE];
    bool is_number = type >= HL_TYPE_INT && type <= HL_TYPE_DECIMAL;
    hl_view text = is_number ? hl_value_number_text(self->rules, token, room) : token->text;
    if (is_number && is_padded_key(to, token, text))
        return misfit(self, to, token, "a key must stay as it is typed, which takes a string column", column);
    const char *why = hl_value_append(self->rules, to->field, text, column);
    return !why || misfit(self, to, token, why, column);
}

hl_row_outcome hl_row_builder_append(hl_row_builder *builder, const hl_parsed *parsed, hl_batch *rows)
{
    builder->outcome = (hl_row_outcome){0};
    builder->is_delete = parsed->is_delete;
    builder->map_keys.count = 0;
    if (parsed->record->kind != HL_TOKEN_OBJECT)
        return (hl_row_outcome){.reason = "it is null, not a record"};
    if (!append_struct(builder, &builder->root, parsed->record, rows)) {
        hl_column_truncate(rows, rows->length);
        builder->outcome.nulled = 0;
    }
    return builder->outcome;
}

bool hl_row_builder_find_member(const hl_row_builder *builder, hl_view name, ptrdiff_t *child)
{
    uint32_t member = hl_members_find(&builder->root.members, name);
    *child = builder->root.members.list.items[member].child;
    return member != 0 && (*child >= 0 || !is_delete_flag(builder, &builder->root, name));
}

bool hl_row_builder_append_member(hl_row_builder *builder, ptrdiff_t child, const hl_token *value, hl_batch *rows)
{
    if (child < 0)
        return value->kind == HL_TOKEN_NULL || !builder->rules->evolves;
    builder->outcome = (hl_row_outcome){0};
    builder->is_delete = false;
    builder->map_keys.count = 0;
    return append_value(builder, &builder->root.children[child], value, &rows->children[child]) &&
           !builder->outcome.exceeds_schema;
}

bool hl_row_builder_fill_rest(hl_row_builder *builder, hl_batch *rows)
{
    builder->is_delete = false;
    for (size_t i = 0; i < rows->child_count; i++)
        if (rows->children[i].length == rows->length &&
            !append_null(builder, &builder->root.children[i], &rows->children[i]))
            return false;
    return true;
}

void hl_column_map_free(hl_column_map *map)
{
    hl_vec_free(&map->children);
    *map = (hl_column_map){0};
}

void hl_column_map_add(hl_column_map *map, const hl_row_builder *builder, hl_view name)
{
    ptrdiff_t child;
    map->is_unusable |= !hl_row_builder_find_member(builder, name, &child);
    for (size_t i = 0; child >= 0 && i < map->children.count; i++)
        map->is_unusable |= map->children.items[i] == child;
    map->filled += child >= 0;
    hl_vec_push(&map->children, child);
}
