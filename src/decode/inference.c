#include "decode/inference.h"

#include "base/log.h"
#include "decode/debezium.h"
#include "decode/evidence.h"
#include "decode/members.h"
#include "decode/records.h"

/* Deeper values are kept as JSON text. Parquet and Avro spend more than one level on an array. */
enum {
    MAX_INFERRED_DEPTH = HL_MAX_NESTING / 4
};

/* What has been seen at one place in the records. */
typedef struct shape {
    char *name;
    char *path;
    const hl_field *known;
    int depth;
    hl_evidence evidence;
    hl_members members;
    HL_VEC(struct shape *) fields;
    struct shape *element; /* Of arrays, or the values of a known map. */
} shape;

struct hl_inference {
    const hl_input_rules *rules;
    shape *root;
    hl_field declared; /* All that records came with, merged. */
    size_t shape_count;
    hl_buf name;
};

static shape *shape_new(hl_inference *self, const char *name, char *path, int depth, const hl_field *known);

static ptrdiff_t add_field(hl_inference *self, shape *parent, const char *name, const hl_field *known)
{
    ptrdiff_t index = (ptrdiff_t)parent->fields.count;
    shape *field = shape_new(self, name, hl_dotted_name(parent->path, name), parent->depth + 1, known);
    hl_vec_push(&parent->fields, field);
    hl_members_add(&parent->members, hl_view_of(name), index);
    return index;
}

static shape *element_of(hl_inference *self, shape *parent, const hl_field *known)
{
    if (!parent->element)
        parent->element = shape_new(self, "element", hl_text_copy(parent->path), parent->depth + 1, known);
    return parent->element;
}

static shape *shape_new(hl_inference *self, const char *name, char *path, int depth, const hl_field *known)
{
    shape *made = hl_new(shape);
    *made = (shape){.name = hl_text_copy(name), .path = path, .known = known, .depth = depth};
    hl_members_init(&made->members);
    self->shape_count++;
    if (known && hl_type_is_repeated(known->type))
        element_of(self, made, known->type == HL_TYPE_MAP ? &known->children[0].children[1] : &known->children[0]);
    for (size_t i = 0; known && known->type == HL_TYPE_STRUCT && i < known->child_count; i++)
        add_field(self, made, known->children[i].name, &known->children[i]);
    return made;
}

static void shape_free(shape *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->fields.count; i++)
        shape_free(self->fields.items[i]);
    shape_free(self->element);
    hl_vec_free(&self->fields);
    hl_members_free(&self->members);
    free(self->name);
    free(self->path);
    free(self);
}

hl_inference *hl_inference_new(const hl_input_rules *rules, const hl_field *known)
{
    hl_inference *inference = hl_new(hl_inference);
    inference->rules = rules;
    inference->root = shape_new(inference, "", hl_text_copy(""), 0, known);
    return inference;
}

void hl_inference_free(hl_inference *inference)
{
    if (!inference)
        return;
    shape_free(inference->root);
    hl_field_free(&inference->declared);
    hl_buf_free(&inference->name);
    free(inference);
}

const hl_input_rules *hl_inference_rules(const hl_inference *inference)
{
    return inference->rules;
}

const hl_field *hl_inference_known(const hl_inference *inference)
{
    return inference->root->known;
}

static bool is_over_limit(const hl_inference *self)
{
    return self->shape_count > HL_MAX_FIELDS + 1;
}

/* Finds or makes the field for a name as the input spells it; -1 if there are too many. */
static ptrdiff_t learn_name(hl_inference *self, shape *parent, hl_view name)
{
    if (is_over_limit(self))
        return -1;
    uint32_t member = hl_input_rules_find_column(self->rules, &parent->members, name, &self->name);
    ptrdiff_t index =
        member ? parent->members.list.items[member].child : add_field(self, parent, hl_buf_text(&self->name), NULL);
    if (!hl_members_find(&parent->members, name))
        hl_members_add(&parent->members, name, index);
    return index;
}

static void observe(hl_inference *self, shape *place, const hl_token *token)
{
    const hl_field *known = place->known;
    if (known && !hl_type_is_nested(known->type)) {
        hl_evidence_add_for_type(&place->evidence, self->rules, known->type, token);
        return;
    }
    hl_evidence_add(&place->evidence, self->rules, token);
    bool is_array = token->kind == HL_TOKEN_ARRAY;
    if (token->span == 1 || (known ? is_array != (known->type == HL_TYPE_ARRAY) : place->depth >= MAX_INFERRED_DEPTH))
        return;
    uint32_t member = 0;
    HL_FOR_EACH_INSIDE (item, token) {
        if (is_array || (known && known->type == HL_TYPE_MAP)) {
            observe(self, element_of(self, place, NULL), item);
            continue;
        }
        member = hl_members_next(&place->members, member, item->name);
        ptrdiff_t index = member ? place->members.list.items[member].child : learn_name(self, place, item->name);
        if (index >= 0)
            observe(self, place->fields.items[index], item);
    }
}

void hl_inference_add(hl_inference *inference, const hl_parsed *parsed)
{
    if (!parsed->declared)
        observe(inference, inference->root, parsed->record);
    else if (parsed->is_newly_declared || !inference->declared.name)
        hl_input_schema_merge(inference->rules, parsed->declared, &inference->declared);
}

static void merge(hl_inference *self, shape *into, const shape *from)
{
    hl_evidence_merge(&into->evidence, &from->evidence);
    if (from->element)
        merge(self, element_of(self, into, NULL), from->element);
    for (size_t i = 0; i < from->fields.count && !is_over_limit(self); i++) {
        const shape *field = from->fields.items[i];
        uint32_t member = hl_members_find(&into->members, hl_view_of(field->name));
        ptrdiff_t index = member ? into->members.list.items[member].child : add_field(self, into, field->name, NULL);
        merge(self, into->fields.items[index], field);
    }
}

void hl_inference_merge(hl_inference *inference, const hl_inference *later)
{
    merge(inference, inference->root, later->root);
    if (later->declared.name)
        hl_input_schema_merge(inference->rules, &later->declared, &inference->declared);
}

/* Nothing but nulls and empty containers, which say nothing of a type. */
static bool is_blank(const shape *self)
{
    unsigned kinds = self->evidence.kinds;
    if (self->known || (kinds && self->depth >= MAX_INFERRED_DEPTH) ||
        (kinds & ~(unsigned)(HL_SEEN_OBJECT | HL_SEEN_ARRAY)))
        return false;
    for (size_t i = 0; i < self->fields.count; i++)
        if (!is_blank(self->fields.items[i]))
            return false;
    return !self->element || is_blank(self->element);
}

static hl_field field_of(const hl_inference *self, const shape *place)
{
    const hl_field *known = place->known;
    unsigned roles = hl_input_rules_roles(self->rules, place->path);
    bool is_struct =
        known ? known->type == HL_TYPE_STRUCT : place->evidence.kinds == HL_SEEN_OBJECT && place->fields.count;
    bool is_array = known ? known->type == HL_TYPE_ARRAY
                          : place->evidence.kinds == HL_SEEN_ARRAY && place->depth < MAX_INFERRED_DEPTH;
    hl_field field;
    if (is_struct || place == self->root) {
        field = hl_field_make(place->name, HL_TYPE_STRUCT);
        for (size_t i = 0; i < place->fields.count; i++) {
            const shape *child = place->fields.items[i];
            /* A column's type is for ever, so a table gains one only when a value shows what it is. */
            if ((child->known || !hl_is_meta_column_name(child->name)) && !(self->root->known && is_blank(child)))
                hl_field_add(&field, field_of(self, child));
        }
    } else if (is_array) {
        field = hl_field_make_array(place->name, place->element ? field_of(self, place->element)
                                                                : hl_field_make("", HL_TYPE_STRING));
    } else if (known && known->type == HL_TYPE_MAP) {
        field = hl_field_make_map(place->name, hl_field_copy(&known->children[0].children[0]),
                                  field_of(self, place->element));
    } else if (known) {
        field = hl_field_copy(known);
        field.type = roles ? known->type : hl_evidence_promote(&place->evidence, known->type);
    } else {
        field = hl_evidence_field(&place->evidence, place->name, roles & HL_ROLE_KEY);
        const char *doubt = hl_evidence_doubt(&place->evidence);
        if (doubt)
            hl_log(HL_LOG_WARNING, "field %s is kept as text, because %s", place->path, doubt);
    }
    field.nullable = known ? known->nullable : place != self->root;
    return field;
}

/* A table's key, ordering and partition fields and its decimals cannot change; their values may fit all the same. */
static void keep_fixed_types(const hl_input_rules *rules, const hl_field *known, const char *path, hl_field *field)
{
    if (!hl_type_is_nested(known->type) && (known->type == HL_TYPE_DECIMAL || hl_input_rules_roles(rules, path))) {
        field->type = known->type;
        field->precision = known->precision;
        field->scale = known->scale;
    }
    for (size_t i = 0; i < known->child_count; i++) {
        char *inner = hl_dotted_name(path, known->children[i].name);
        keep_fixed_types(rules, &known->children[i], inner, &field->children[i]);
        free(inner);
    }
}

hl_status hl_inference_schema(const hl_inference *inference, hl_field *out, hl_error *err)
{
    *out = (hl_field){0};
    if (is_over_limit(inference))
        return hl_fail(err, HL_BAD_INPUT,
                       "the input has more than %d different fields; give --schema, with a map for names that vary",
                       HL_MAX_FIELDS);
    *out = field_of(inference, inference->root);
    if (inference->declared.name)
        hl_input_schema_merge(inference->rules, &inference->declared, out);
    if (inference->declared.name && inference->root->known)
        keep_fixed_types(inference->rules, inference->root->known, "", out);
    if (inference->rules->format == HL_FORMAT_DEBEZIUM && !inference->root->known && out->child_count)
        hl_debezium_complete_schema(inference->rules, NULL, out);
    return HL_OK;
}
