#include "decode/avro_plan.h"

#include "base/text.h"
#include "decode/utf8.h"
#include "format/avro_wire.h"

/* How to read one value. */
typedef struct step {
    const hl_avro_type *type;
    hl_view name;
    hl_token_kind token_kind; /* Of a plain value. */
    int16_t scale;
    bool is_default; /* It is read from `bytes`, not from the message. */
    hl_buf bytes;
    HL_VEC(struct step) inner; /* As the type's members; in a record, defaults follow them. */
} step;

struct hl_avro_plan {
    step root;
    bool has_gaps;
};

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

static step plan_value(hl_avro_plan *plan, const hl_avro_type *type, const hl_field *wanted,
                       const hl_avro_types *readers);

/* `name` is that of a record's field, or NULL for the item of an array or map. */
static step plan_inside(hl_avro_plan *plan, const hl_avro_type *type, const char *name, const hl_field *wanted,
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
    step made = plan_value(plan, type, wanted, &readers);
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

static bool has_step(const step *record, const char *name)
{
    for (size_t i = 0; i < record->inner.count; i++)
        if (hl_view_equal(record->inner.items[i].name, hl_view_of(name)))
            return true;
    return false;
}

static void plan_default(hl_avro_plan *plan, const char *name, const hl_avro_types *readers, step *record)
{
    for (size_t i = 0; i < readers->count; i++) {
        const hl_avro_member *member = find_member(readers->items[i], name);
        hl_buf bytes = {0};
        if (!member || !hl_avro_default_encode(member, &bytes)) {
            hl_buf_free(&bytes);
            continue;
        }
        step constant = plan_inside(plan, member->type, member->name, NULL, &(hl_avro_types){0});
        hl_buf_reserve(&bytes, HL_TOKEN_PADDING);
        constant.is_default = true;
        constant.bytes = bytes;
        hl_vec_push(&record->inner, constant);
        return;
    }
    plan->has_gaps = true;
}

static void plan_record(hl_avro_plan *plan, const hl_field *wanted, const hl_avro_types *readers, step *record)
{
    const hl_avro_type *type = record->type;
    for (size_t i = 0; i < type->member_count; i++) {
        const char *name = wanted_name(type, type->members[i].name, wanted, readers);
        step field =
            plan_inside(plan, type->members[i].type, name, wanted ? hl_field_child(wanted, name) : NULL, readers);
        hl_vec_push(&record->inner, field);
    }
    for (size_t i = 0; wanted && i < wanted->child_count; i++)
        if (!has_step(record, wanted->children[i].name))
            plan_default(plan, wanted->children[i].name, readers, record);
}

static void plan_union(hl_avro_plan *plan, const hl_field *wanted, const hl_avro_types *readers, step *choice)
{
    const hl_avro_type *type = choice->type;
    for (size_t i = 0, member = 0; i < type->member_count; i++) {
        step branch = plan_value(plan, type->members[i].type, type->is_wide ? NULL : wanted, readers);
        if (type->is_wide && (ptrdiff_t)i != type->null_branch) {
            hl_buf_printf(&branch.bytes, "member%zu", member++);
            branch.name = hl_buf_view(&branch.bytes);
        }
        hl_vec_push(&choice->inner, branch);
    }
}

static step plan_value(hl_avro_plan *plan, const hl_avro_type *type, const hl_field *wanted,
                       const hl_avro_types *readers)
{
    step made = {.type = type, .token_kind = token_kind_of(type)};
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
        step inner = plan_inside(plan, type->members[0].type, NULL,
                                 item && type->kind == HL_AVRO_MAP ? &item->children[1] : item, readers);
        hl_vec_push(&made.inner, inner);
    }
    return made;
}

hl_avro_plan *hl_avro_plan_new(const hl_avro_type *written, const hl_field *wanted, const hl_avro_types *readers)
{
    hl_avro_plan *plan = hl_new(hl_avro_plan);
    plan->root = plan_value(plan, written, wanted, readers);
    return plan;
}

static void step_free(step *self)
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

typedef struct reading {
    hl_tokens *tokens;
    const char *problem; /* If the cursor alone does not tell. */
    hl_view field;       /* The innermost in which it failed. */
} reading;

static void refuse(reading *self, hl_cursor *in, const char *problem)
{
    self->problem = in->failed ? self->problem : problem;
    hl_cursor_fail(in);
}

/* Most text is short and ASCII, and the padding lets it be read a word at a time. */
static inline hl_view read_string(reading *self, hl_cursor *in)
{
    hl_view text = hl_avro_read_bytes(in);
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t word; at < text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= text.size - at < sizeof word ? word << (8 * (at + sizeof word - text.size)) : word;
    }
    if (bits & 0x8080808080808080 && !hl_is_utf8(text))
        refuse(self, in, "is not valid UTF-8");
    return text;
}

static void read_container(reading *self, const step *how, const step *branch, hl_cursor *in);

static void read_symbol(const step *how, hl_cursor *in, hl_token *token)
{
    const json_t *symbols = how->type->symbols;
    const json_t *symbol = json_array_get(symbols, hl_avro_read_index(in, json_array_size(symbols)));
    token->kind = HL_TOKEN_CELL; /* A string would need padding. */
    token->text = hl_view_at(json_string_value(symbol), json_string_length(symbol));
}

__attribute__((always_inline)) static inline void read_value(reading *self, const step *how, hl_view name,
                                                             hl_cursor *in)
{
    if (__builtin_expect(self->tokens->count >= HL_MAX_RECORD_VALUES, 0)) {
        refuse(self, in, "makes more than 1,000,000 values");
        return;
    }
    hl_vec_reserve(self->tokens, self->tokens->count + 1);
    hl_token *token = &self->tokens->items[self->tokens->count++];
    *token = (hl_token){.name = name, .span = 1};
    if (how->type->kind == HL_AVRO_UNION) {
        const step *branch = &how->inner.items[hl_avro_read_index(in, how->inner.count)];
        if (how->type->is_wide && branch->type->kind != HL_AVRO_NULL) {
            read_container(self, how, branch, in);
            return;
        }
        how = branch;
    }
    token->kind = how->token_kind;
    token->scale = how->scale;
    switch (how->type->kind) {
    case HL_AVRO_NULL:
        token->kind = HL_TOKEN_NULL;
        break;
    case HL_AVRO_BOOLEAN:
        token->kind = HL_TOKEN_BOOLEAN;
        token->text = hl_avro_read_boolean(in) ? hl_view_of("true") : hl_view_of("false");
        break;
    case HL_AVRO_INT:
        token->integer = hl_avro_read_int(in);
        break;
    case HL_AVRO_LONG:
        token->integer = hl_avro_read_long(in);
        break;
    case HL_AVRO_FLOAT:
        token->kind = HL_TOKEN_FLOAT;
        token->real = hl_avro_read_float(in);
        break;
    case HL_AVRO_DOUBLE:
        token->kind = HL_TOKEN_DOUBLE;
        token->real = hl_avro_read_double(in);
        break;
    case HL_AVRO_BYTES:
        token->text = hl_avro_read_bytes(in);
        break;
    case HL_AVRO_FIXED:
        token->text = hl_cursor_bytes(in, how->type->size);
        break;
    case HL_AVRO_STRING:
        token->kind = HL_TOKEN_STRING;
        token->text = read_string(self, in);
        break;
    case HL_AVRO_ENUM:
        read_symbol(how, in, token);
        break;
    default:
        read_container(self, how, NULL, in);
    }
}

static void read_one(reading *self, const step *how, hl_view name, hl_cursor *in)
{
    read_value(self, how, name, in);
}

static void read_fields(reading *self, const step *record, hl_cursor *in)
{
    for (size_t i = 0; i < record->inner.count && !in->failed; i++) {
        const step *field = &record->inner.items[i];
        if (field->is_default) {
            hl_cursor constant = hl_cursor_over(hl_buf_view(&field->bytes));
            read_one(self, field, field->name, &constant);
            in->failed = constant.failed;
        } else {
            read_value(self, field, field->name, in);
        }
        if (in->failed && !self->field.data)
            self->field = field->name;
    }
}

/* Fills the last token, and appends those inside it. `branch` is set for a union that is read as a struct. */
static void read_container(reading *self, const step *how, const step *branch, hl_cursor *in)
{
    size_t index = self->tokens->count - 1;
    hl_avro_kind kind = how->type->kind;
    if (branch)
        read_one(self, branch, branch->name, in);
    else if (kind == HL_AVRO_RECORD)
        read_fields(self, how, in);
    for (uint64_t count; (kind == HL_AVRO_ARRAY || kind == HL_AVRO_MAP) && (count = hl_avro_read_item_count(in));)
        for (; count && !in->failed; count--)
            read_one(self, how->inner.items, kind == HL_AVRO_MAP ? read_string(self, in) : (hl_view){0}, in);
    hl_token *token = &self->tokens->items[index];
    token->kind = kind == HL_AVRO_ARRAY ? HL_TOKEN_ARRAY : HL_TOKEN_OBJECT;
    token->span = (uint32_t)(self->tokens->count - index);
}

const char *hl_avro_plan_read(const hl_avro_plan *plan, hl_view bytes, hl_avro_tokens *out)
{
    out->list.count = out->padded.size = out->reason.size = 0;
    hl_buf_reserve(&out->padded, bytes.size + HL_TOKEN_PADDING);
    hl_buf_append_view(&out->padded, bytes);
    hl_cursor in = hl_cursor_over(hl_buf_view(&out->padded));
    reading self = {.tokens = &out->list};
    read_one(&self, &plan->root, (hl_view){0}, &in);
    if (!in.failed && !in.left)
        return NULL;
    if (in.failed)
        hl_buf_printf(&out->reason, "%s%.*s %s", self.field.data ? "field " : "it", HL_VIEW_ARGS(self.field),
                      self.problem ? self.problem : "is cut short or is not of its type");
    else
        hl_buf_printf(&out->reason, "%zu byte%s left after the last field", in.left, in.left == 1 ? " is" : "s are");
    return hl_buf_text(&out->reason);
}

void hl_avro_tokens_free(hl_avro_tokens *tokens)
{
    hl_vec_free(&tokens->list);
    hl_buf_free(&tokens->padded);
    hl_buf_free(&tokens->reason);
}
