/* Avro messages: bare under `--schema`, or framed with the id of their schema in a registry. */

#include <inttypes.h>

#include "base/cursor.h"
#include "decode/avro_plan.h"
#include "decode/decode.h"

/* A schema that messages were written under. */
typedef struct version {
    uint32_t id;
    const hl_avro_type *type;
    hl_field declared;
    hl_avro_plan *plan;    /* NULL until a message needs it. */
    hl_column_map columns; /* For that plan; empty until the short way is first taken. */
    bool was_given;
} version;

typedef struct avro_parser {
    hl_message_parser parser;
    const hl_input_rules *rules;
    const hl_field *wanted;
    hl_avro_declarer declare;
    HL_VEC(version) versions; /* The one last used is first. */
    size_t planned_with;      /* So many of the registry's schemas. */
    hl_avro_tokens tokens;
    hl_error problem;
} avro_parser;

static uint32_t id_of(const avro_parser *self, hl_view message)
{
    hl_cursor in = hl_cursor_over(message);
    (void)hl_cursor_byte(&in);
    return self->rules->registry ? hl_cursor_be32(&in) : 0;
}

static hl_status add_version(avro_parser *self, uint32_t id, hl_error *err)
{
    version next = {.id = id, .type = self->rules->avro.root};
    hl_status status = self->rules->registry ? hl_registry_find(self->rules->registry, id, &next.type, err) : HL_OK;
    if (status != HL_OK)
        return status;
    if (self->declare(next.type, &next.declared, err) != HL_OK) {
        hl_error_add_context(err, "schema id %" PRIu32, id);
        return err->status = HL_BAD_INPUT;
    }
    hl_vec_push(&self->versions, next);
    return HL_OK;
}

/* Puts it first. HL_BAD_INPUT if messages with this id cannot be read. */
static hl_status select_version(avro_parser *self, uint32_t id, hl_error *err)
{
    size_t at = 0;
    while (at < self->versions.count && self->versions.items[at].id != id)
        at++;
    hl_status status = at == self->versions.count ? add_version(self, id, err) : HL_OK;
    if (status == HL_OK && at) {
        version found = self->versions.items[at];
        self->versions.items[at] = self->versions.items[0];
        self->versions.items[0] = found;
    }
    return status;
}

static void make_plan(const avro_parser *self, version *each)
{
    hl_avro_types readers = {0};
    if (self->rules->avro.root)
        hl_vec_push(&readers, self->rules->avro.root);
    if (self->rules->registry)
        hl_registry_list(self->rules->registry, &readers);
    hl_column_map_free(&each->columns);
    hl_avro_plan_free(each->plan);
    each->plan = hl_avro_plan_new(each->type, self->wanted, &readers);
    hl_vec_free(&readers);
}

/* After a restart, the version that added a column may be in no message, and yet it holds the column's default. */
static hl_status plan_version(const avro_parser *self, version *each, hl_error *err)
{
    make_plan(self, each);
    if (!self->rules->registry || !hl_avro_plan_has_gaps(each->plan))
        return HL_OK;
    hl_status status = hl_registry_fetch_latest(self->rules->registry, each->id, err);
    make_plan(self, each);
    return status;
}

/* A message takes defaults from newer schemas, even from those of the messages behind it. */
static hl_status look_ahead(hl_message_parser *parser, const hl_view *messages, size_t count, hl_error *err)
{
    avro_parser *self = (avro_parser *)parser;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(messages[HL_MIN(i + 8, count - 1)].data);
        bool is_new = hl_is_framed(messages[i]) &&
                      (!self->versions.count || self->versions.items[0].id != id_of(self, messages[i]));
        hl_status status = is_new ? select_version(self, id_of(self, messages[i]), err) : HL_OK;
        if (status != HL_OK && status != HL_BAD_INPUT)
            return status;
    }
    size_t known = hl_registry_count(self->rules->registry);
    for (size_t i = 0; known != self->planned_with && i < self->versions.count; i++) {
        hl_avro_plan_free(self->versions.items[i].plan);
        self->versions.items[i].plan = NULL;
    }
    self->planned_with = known;
    return HL_OK;
}

static hl_status check_frame(const avro_parser *self, hl_view message, hl_error *err)
{
    if (!message.size)
        return hl_fail(err, HL_BAD_INPUT, "it is empty");
    if (!self->rules->registry || hl_is_framed(message))
        return HL_OK;
    if (*message.data)
        return hl_fail(err, HL_BAD_INPUT,
                       "its first byte is 0x%02x (%u), not the 0 that Avro framed for a schema registry begins with",
                       (uint8_t)*message.data, (uint8_t)*message.data);
    return hl_fail(err, HL_BAD_INPUT, "it ends within the id of its schema");
}

static hl_status read_message(avro_parser *self, hl_view message, hl_parsed *out, hl_error *err)
{
    hl_status status = check_frame(self, message, err);
    if (status == HL_OK)
        status = select_version(self, id_of(self, message), err);
    version *current = self->versions.items;
    if (status == HL_OK && !current->plan)
        status = plan_version(self, current, err);
    if (status != HL_OK)
        return status;

    size_t skipped = self->rules->registry ? HL_FRAME_BYTES : 0;
    const char *problem =
        hl_avro_plan_read(current->plan, hl_view_at(message.data + skipped, message.size - skipped), &self->tokens);
    if (problem && skipped)
        return hl_fail(err, HL_BAD_INPUT, "not Avro of schema id %" PRIu32 ": %s", current->id, problem);
    if (problem)
        return hl_fail(err, HL_BAD_INPUT, "not Avro of the schema in --schema: %s%s", problem,
                       hl_is_framed(message) ? "; if it is framed with a schema id, give --registry" : "");
    out->record = self->tokens.list.items;
    out->declared = &current->declared;
    out->is_newly_declared = !current->was_given;
    current->was_given = true;
    return HL_OK;
}

static hl_status parse(hl_message_parser *parser, hl_view message, hl_parsed *out, hl_error *err)
{
    avro_parser *self = (avro_parser *)parser;
    hl_status status = read_message(self, message, out, &self->problem);
    if (status == HL_BAD_INPUT)
        out->problem = self->problem.message;
    else if (status != HL_OK)
        *err = self->problem;
    return status == HL_BAD_INPUT ? HL_OK : status;
}

static size_t read_rows(hl_message_parser *parser, const hl_view *messages, size_t count, hl_row_builder *builder,
                        hl_batch *rows)
{
    avro_parser *self = (avro_parser *)parser;
    version *current = self->versions.items;
    if (!current || !current->plan || !current->was_given)
        return 0;
    if (!current->columns.children.count || current->columns.is_unusable)
        hl_avro_plan_map_columns(current->plan, builder, &current->columns);
    size_t skipped = self->rules->registry ? HL_FRAME_BYTES : 0;
    size_t done = 0;
    for (; done < count && !current->columns.is_unusable; done++) {
        hl_view message = messages[done];
        hl_prefetch_ahead(messages, done, count);
        if (message.size <= skipped || message.size > HL_MAX_MESSAGE_BYTES ||
            (skipped && (!hl_is_framed(message) || id_of(self, message) != current->id)) ||
            !hl_avro_plan_read_row(current->plan, hl_view_at(message.data + skipped, message.size - skipped),
                                   &current->columns, &self->tokens, builder, rows))
            break;
    }
    return done;
}

static void free_parser(hl_message_parser *parser)
{
    avro_parser *self = (avro_parser *)parser;
    for (size_t i = 0; i < self->versions.count; i++) {
        hl_field_free(&self->versions.items[i].declared);
        hl_column_map_free(&self->versions.items[i].columns);
        hl_avro_plan_free(self->versions.items[i].plan);
    }
    hl_vec_free(&self->versions);
    hl_avro_tokens_free(&self->tokens);
    free(self);
}

hl_status hl_avro_declare_record(const hl_avro_type *type, hl_field *out, hl_error *err)
{
    type = hl_avro_without_null(type);
    if (type->kind != HL_AVRO_RECORD)
        return hl_fail(err, HL_BAD_INPUT, "rows need a record, not %s", hl_avro_kind_name(type->kind));
    return hl_avro_type_to_field(type, "", out, err);
}

hl_message_parser *hl_avro_parser_new(const hl_input_rules *rules, const hl_field *schema, hl_avro_declarer declare)
{
    avro_parser *self = hl_new(avro_parser);
    self->parser = (hl_message_parser){parse, rules->registry ? look_ahead : NULL, read_rows, free_parser};
    self->rules = rules;
    self->wanted = schema;
    self->declare = declare;
    return &self->parser;
}
