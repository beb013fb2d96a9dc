#include "decode/avro_step.h"

static hl_token_kind token_kind_of(const hl_avro_type *type)
{
    static const hl_token_kind kinds[HL_TYPE_MAP + 1] = {
        [HL_TYPE_INT] = HL_TOKEN_LONG,          [HL_TYPE_LONG] = HL_TOKEN_LONG,
        [HL_TYPE_DECIMAL] = HL_TOKEN_DECIMAL,   [HL_TYPE_DATE] = HL_TOKEN_DAYS,
        [HL_TYPE_TIMESTAMP] = HL_TOKEN_INSTANT, [HL_TYPE_TIMESTAMP_NTZ] = HL_TOKEN_LOCAL_TIME,
        [HL_TYPE_BINARY] = HL_TOKEN_BYTES,
    };
    return kinds[type->column_type];
}

static const hl_avro_member *find_member(const hl_avro_type *record, const char *name)
{
    for (size_t i = 0; name && record->kind == HL_AVRO_RECORD && i < record->member_count; i++)
        if (strcmp(record->members[i].name, name) == 0)
            return &record->members[i];
    return NULL;
}

static hl_avro_step plan_value(hl_avro_plan *plan, const hl_avro_type *type, const hl_field *wanted,
                               const hl_avro_types *readers);

/* `name` is that of a record's field, or NULL for the item of an array or map. */
static hl_avro_step plan_inside(hl_avro_plan *plan, const hl_avro_type *type, const char *name, const hl_field *wanted,
                                const hl_avro_types *outer_readers)
{
    hl_avro_types readers = {0};
    for (size_t i = 0; i < outer_readers->count; i++) {
        const hl_avro_type *outer = outer_readers->items[i];
        bool is_repeated = outer->kind == HL_AVRO_ARRAY || outer->kind == HL_AVRO_MAP;
        const hl_avro_member *member = !name && is_repeated ? outer->members : find_member(outer, name);
        if (member)
            hl_vec_push(&readers, hl_avro_without_null(member->type));
    }
    hl_avro_step made = plan_value(plan, type, wanted, &readers);
    made.name = hl_view_of(name ? name : "");
    hl_vec_free(&readers);
    return made;
}

/* The name under which a reader knows this field of `record`. */
static const char *wanted_name(const hl_avro_type *record, const char *name, const hl_field *wanted,
                               const hl_avro_types *readers)
{
    for (size_t i = 0; wanted && !hl_field_child(wanted, name) && i < readers->count; i++) {
        const hl_avro_type *reader = readers->items[i];
        for (size_t at = 0; reader->kind == HL_AVRO_RECORD && at < reader->member_count; at++) {
            const hl_avro_member *member = &reader->members[at];
            for (size_t alias = 0; alias < json_array_size(member->aliases); alias++) {
                const char *text = json_string_value(json_array_get(member->aliases, alias));
                if (text && strcmp(text, name) == 0 && hl_field_child(wanted, member->name) &&
                    !find_member(record, member->name))
                    return member->name;
            }
        }
    }
    return name;
}

static bool has_step(const hl_avro_step *record, const char *name)
{
    for (size_t i = 0; i < record->inner.count; i++)
        if (hl_view_equal(record->inner.items[i].name, hl_view_of(name)))
            return true;
    return false;
}

static void plan_default(hl_avro_plan *plan, const char *name, const hl_avro_types *readers, hl_avro_step *record)
{
    for (size_t i = 0; i < readers->count; i++) {
        const hl_avro_member *member = find_member(readers->items[i], name);
        hl_buf bytes = {0};
        if (!member || !hl_avro_default_encode(member, &bytes)) {
            hl_buf_free(&bytes);
            continue;
        }
        hl_avro_step constant = plan_inside(plan, member->type, member->name, NULL, &(hl_avro_types){0});
        hl_buf_reserve(&bytes, HL_TOKEN_PADDING);
        constant.is_default = true;
        constant.bytes = bytes;
        hl_vec_push(&record->inner, constant);
        return;
    }
    plan->has_gaps = true;
}

static void plan_record(hl_avro_plan *plan, const hl_field *wanted, const hl_avro_types *readers, hl_avro_step *record)
{
    const hl_avro_type *type = record->type;
    for (size_t i = 0; i < type->member_count; i++) {
        const char *name = wanted_name(type, type->members[i].name, wanted, readers);
        hl_avro_step field =
            plan_inside(plan, type->members[i].type, name, wanted ? hl_field_child(wanted, name) : NULL, readers);
        hl_vec_push(&record->inner, field);
    }
    for (size_t i = 0; wanted && i < wanted->child_count; i++)
        if (!has_step(record, wanted->children[i].name))
            plan_default(plan, wanted->children[i].name, readers, record);
}

static void plan_union(hl_avro_plan *plan, const hl_field *wanted, const hl_avro_types *readers, hl_avro_step *choice)
{
    const hl_avro_type *type = choice->type;
    for (size_t i = 0, member = 0; i < type->member_count; i++) {
        hl_avro_step branch = plan_value(plan, type->members[i].type, type->is_wide ? NULL : wanted, readers);
        if (type->is_wide && (ptrdiff_t)i != type->null_branch) {
            hl_buf_printf(&branch.bytes, "member%zu", member++);
            branch.name = hl_buf_view(&branch.bytes);
        }
        hl_vec_push(&choice->inner, branch);
    }
}

static hl_avro_step plan_value(hl_avro_plan *plan, const hl_avro_type *type, const hl_field *wanted,
                               const hl_avro_types *readers)
{
    hl_avro_step made = {.type = type, .kind = type->kind, .token_kind = token_kind_of(type)};
    made.scale = (int16_t)(made.token_kind == HL_TOKEN_DECIMAL ? HL_MIN(type->scale, INT16_MAX)
                           : type->is_millis                   ? 3
                                                               : 6);
    if (wanted && wanted->type != type->column_type)
        wanted = NULL;
    if (type->kind == HL_AVRO_RECORD) {
        plan_record(plan, wanted, readers, &made);
    } else if (type->kind == HL_AVRO_UNION) {
        plan_union(plan, wanted, readers, &made);
    } else if (type->member_count) {
        const hl_field *item = wanted ? &wanted->children[0] : NULL;
        hl_avro_step inner = plan_inside(plan, type->members[0].type, NULL,
                                         item && type->kind == HL_AVRO_MAP ? &item->children[1] : item, readers);
        hl_vec_push(&made.inner, inner);
    }
    return made;
}

static void find_usual_value(hl_avro_step *field)
{
    const hl_avro_step *value = field;
    field->usual_tag = -1;
    if (field->kind == HL_AVRO_UNION && !field->type->is_wide && field->inner.count) {
        size_t branch = field->inner.count > 1 && field->inner.items[0].kind == HL_AVRO_NULL;
        value = &field->inner.items[branch];
        field->usual_tag = (int16_t)(2 * branch);
    }
    field->usual_type = field->is_default               ? HL_TYPE_STRUCT
                        : value->kind == HL_AVRO_STRING ? HL_TYPE_STRING
                        : value->kind == HL_AVRO_DOUBLE ? HL_TYPE_DOUBLE
                        : value->kind == HL_AVRO_LONG   ? HL_TYPE_LONG
                        : value->kind == HL_AVRO_INT    ? HL_TYPE_INT
                                                        : HL_TYPE_STRUCT;
}

hl_avro_plan *hl_avro_plan_new(const hl_avro_type *written, const hl_field *wanted, const hl_avro_types *readers)
{
    hl_avro_plan *plan = hl_new(hl_avro_plan);
    plan->root = plan_value(plan, written, wanted, readers);
    for (size_t i = 0; i < plan->root.inner.count; i++)
        find_usual_value(&plan->root.inner.items[i]);
    return plan;
}

static void step_free(hl_avro_step *self)
{
    for (size_t i = 0; i < self->inner.count; i++)
        step_free(&self->inner.items[i]);
    hl_vec_free(&self->inner);
    hl_buf_free(&self->bytes);
}

void hl_avro_plan_free(hl_avro_plan *plan)
{
    if (plan)
        step_free(&plan->root);
    free(plan);
}

bool hl_avro_plan_has_gaps(const hl_avro_plan *plan)
{
    return plan->has_gaps;
}
