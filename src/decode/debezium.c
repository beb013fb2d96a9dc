/* Debezium's change events: the row is `after`, or for a delete `before`, with columns from the envelope beside it. */

#include "decode/debezium.h"

#include "decode/connect_types.h"
#include "decode/connect_values.h"
#include "decode/message_parser.h"
#include "decode/unavailable.h"

#define POSITION_COLUMN "_event_lsn"
#define DELETED_COLUMN "_hoodie_is_deleted"
#define OPERATION_COLUMN "_change_operation_type"

/* Under the names that Hudi Streamer gives them. Each is filled if the schema has it. */
static const struct {
    const char *column;
    hl_type type;
    bool is_in_source;
    const char *member; /* NULL if it is worked out. */
} event_columns[] = {
    {POSITION_COLUMN, HL_TYPE_LONG, false, NULL},
    {DELETED_COLUMN, HL_TYPE_BOOLEAN, false, NULL},
    {OPERATION_COLUMN, HL_TYPE_STRING, false, "op"},
    {"_upstream_event_processed_ts_ms", HL_TYPE_LONG, false, "ts_ms"},
    {"db_shard_source_partition", HL_TYPE_STRING, true, "name"},
    {"db_schema_source_partition", HL_TYPE_STRING, true, "schema"},
    {"_event_origin_ts_ms", HL_TYPE_LONG, true, "ts_ms"},
    {"_event_tx_id", HL_TYPE_LONG, true, "txId"},
    {"_event_xmin", HL_TYPE_LONG, true, "xmin"},
    {"_event_bin_file", HL_TYPE_STRING, true, "file"},
    {"_event_pos", HL_TYPE_LONG, true, "pos"},
    {"_event_row", HL_TYPE_LONG, true, "row"},
};

void hl_debezium_complete_schema(const hl_input_rules *rules, const hl_field *table_schema, hl_field *schema)
{
    /* Hudi Streamer's tables find their deletes by the operation. */
    bool is_complete = table_schema &&
                       (hl_field_child(table_schema, DELETED_COLUMN) || hl_field_child(table_schema, OPERATION_COLUMN));
    for (size_t i = 0; i < HL_COUNT(event_columns); i++) {
        const char *name = event_columns[i].column;
        bool is_needed = is_complete ? hl_field_child(table_schema, name) != NULL
                                     : !event_columns[i].member || hl_input_rules_roles(rules, name);
        if (is_needed && !hl_field_child(schema, name))
            hl_field_add(schema, hl_field_make(name, event_columns[i].type));
    }
}

typedef struct debezium_parser {
    hl_message_parser parser;
    const hl_input_rules *rules;
    const hl_field *wanted;
    bool fills[HL_COUNT(event_columns)];
    hl_message_parser *connect;
    hl_connect_values values;
    hl_field columns;            /* That the last event's schema declares. */
    const hl_field *declared_by; /* Tells that schema from others, and is never read. */
    bool has_new_schema;
    hl_buf reason;
} debezium_parser;

typedef struct event {
    const hl_token *envelope;
    const hl_token *source;
    char operation;
    hl_token position;
} event;

static bool read_binlog_number(const hl_token *file, int64_t *out)
{
    const char *dot = file && file->kind == HL_TOKEN_STRING ? memrchr(file->text.data, '.', file->text.size) : NULL;
    return dot && hl_parse_int64(hl_view_at(dot + 1, file->text.size - (size_t)(dot + 1 - file->text.data)), out) &&
           *out >= 0 && *out <= INT32_MAX;
}

/* Postgres has one number. MySQL has a file's number and a place in that file, which take 32 bits each. */
static hl_token find_position(const event *self)
{
    const hl_token *lsn = hl_token_member(self->source, "lsn");
    const hl_token *place = hl_token_member(self->source, "pos");
    hl_token position = {.kind = HL_TOKEN_LONG, .span = 1};
    int64_t file;
    if (hl_token_is_integer(lsn))
        position.integer = lsn->integer;
    else if (hl_token_is_integer(place) && place->integer == (uint32_t)place->integer &&
             read_binlog_number(hl_token_member(self->source, "file"), &file))
        position.integer = file << 32 | place->integer;
    else if (self->operation != 'r') /* An incremental snapshot has none. At 0 it adds rows, and undoes no change. */
        position.kind = HL_TOKEN_NULL;
    return position;
}

static const char *read_envelope(debezium_parser *self, const hl_token *envelope, event *out)
{
    const hl_token *operation = hl_token_member(envelope, "op");
    if (!operation || (operation->kind != HL_TOKEN_STRING && operation->kind != HL_TOKEN_CELL))
        return "not a Debezium change event: it has no op";
    *out =
        (event){envelope, hl_token_member(envelope, "source"), operation->text.size == 1 ? *operation->text.data : '?'};
    if (out->operation == 't')
        return "it is a truncate event (op t), which is not applied: DELETE FROM in hoodlet sql empties the table";
    if (!out->operation || !strchr("crud", out->operation)) {
        hl_buf_printf(&self->reason, "op '%.*s' is no change of a row, as c, r, u and d are",
                      HL_VIEW_ARGS(operation->text));
        return hl_buf_text(&self->reason);
    }
    out->position = find_position(out);
    if (out->position.kind == HL_TOKEN_NULL && hl_input_rules_roles(self->rules, POSITION_COLUMN))
        return "it has no log position for " POSITION_COLUMN ": neither source.lsn, nor source.file and source.pos";
    return NULL;
}

static void add_event_columns(debezium_parser *self, const event *change)
{
    hl_tokens *tokens = &self->values.tokens;
    const hl_token is_deleted = {
        .text = hl_view_of(change->operation == 'd' ? "true" : "false"), .span = 1, .kind = HL_TOKEN_BOOLEAN};
    for (size_t i = 0; i < HL_COUNT(event_columns); i++) {
        if (!self->fills[i])
            continue;
        const hl_token *value = event_columns[i].type == HL_TYPE_BOOLEAN ? &is_deleted : &change->position;
        if (event_columns[i].member)
            value = hl_token_member(event_columns[i].is_in_source ? change->source : change->envelope,
                                    event_columns[i].member);
        if (!value || value->span > 1)
            continue;
        hl_vec_push(tokens, *value);
        tokens->items[tokens->count - 1].name = hl_view_of(event_columns[i].column);
    }
    tokens->items[0].span = (uint32_t)tokens->count;
}

static const char *check_available(debezium_parser *self)
{
    HL_FOR_EACH_INSIDE (item, self->values.tokens.items) {
        hl_placeholder placeholder = hl_find_placeholder(item);
        if (placeholder == HL_PLACEHOLDER_NONE ||
            (placeholder == HL_PLACEHOLDER_WHOLE && !self->rules->refuses_unavailable))
            continue;
        hl_respell_name(item->name, &self->reason);
        bool is_wanted = self->wanted && hl_field_child(self->wanted, hl_buf_text(&self->reason));
        self->reason.size = 0;
        if (!is_wanted)
            continue;
        hl_buf_printf(&self->reason,
                      "field %.*s holds Debezium's placeholder for a value that did not change, and %s; set REPLICA "
                      "IDENTITY FULL on the source table",
                      HL_VIEW_ARGS(item->name),
                      placeholder == HL_PLACEHOLDER_WHOLE ? "the table was not made with --keep-unavailable"
                                                          : "only text and bytes can be kept from the stored row");
        return hl_buf_text(&self->reason);
    }
    return NULL;
}

static const char *read_change(debezium_parser *self, const hl_parsed *sent, size_t message_size, hl_parsed *out)
{
    event change;
    const char *problem = read_envelope(self, sent->record, &change);
    if (problem)
        return problem;
    out->is_delete = change.operation == 'd';
    const char *side = out->is_delete ? "before" : "after";
    const hl_token *row = hl_token_member(change.envelope, side);
    if (!row || row->kind != HL_TOKEN_OBJECT)
        return out->is_delete ? "it is a delete with no row in before; the source table needs a replica identity"
                              : "it has no row in after";
    const hl_field *declared = sent->declared ? hl_field_child(sent->declared, side) : NULL;
    declared = declared && declared->type == HL_TYPE_STRUCT ? declared : NULL;
    problem = hl_connect_values_read(&self->values, row, message_size, declared, self->wanted);
    if (!problem && !out->is_delete)
        problem = check_available(self);
    if (problem)
        return problem;
    add_event_columns(self, &change);
    out->record = self->values.tokens.items;
    if (declared && (self->has_new_schema || self->declared_by != sent->declared->children)) {
        hl_field_free(&self->columns);
        self->columns = hl_connect_column(declared);
        self->declared_by = sent->declared->children;
        out->is_newly_declared = self->has_new_schema;
        self->has_new_schema = false;
    }
    out->declared = declared ? &self->columns : NULL;
    return NULL;
}

static hl_status parse(hl_message_parser *parser, hl_view message, hl_parsed *out, hl_error *err)
{
    debezium_parser *self = (debezium_parser *)parser;
    hl_parsed sent = {0};
    hl_status status = self->connect->parse(self->connect, message, &sent, err);
    self->reason.size = 0;
    self->has_new_schema |= sent.is_newly_declared;
    if (status == HL_OK)
        out->problem = sent.problem ? sent.problem : read_change(self, &sent, message.size, out);
    return status;
}

static void free_parser(hl_message_parser *parser)
{
    debezium_parser *self = (debezium_parser *)parser;
    self->connect->free(self->connect);
    hl_connect_values_free(&self->values);
    hl_field_free(&self->columns);
    hl_buf_free(&self->reason);
    free(self);
}

hl_message_parser *hl_debezium_parser_new(const hl_input_rules *rules, const hl_field *schema)
{
    debezium_parser *self = hl_new(debezium_parser);
    *self = (debezium_parser){.parser = {.parse = parse, .free = free_parser},
                              .rules = rules,
                              .wanted = schema,
                              .connect = hl_connect_parser_new(rules),
                              .values.rules = rules};
    for (size_t i = 0; schema && i < HL_COUNT(event_columns); i++)
        self->fills[i] = hl_field_child(schema, event_columns[i].column);
    return &self->parser;
}
