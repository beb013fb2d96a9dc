#include "write/evolution.h"

#include "columns/convert.h"

typedef struct absorption {
    const hl_table_config *config;
    bool may_evolve;
    bool has_widened;
    bool has_widened_inside; /* A struct, an array or a map. */
    hl_buf path;             /* The dotted name of the field at hand. */
} absorption;

static hl_status refuse_type(absorption *self, const hl_field *table, const hl_field *input, const char *advice,
                             hl_error *err)
{
    hl_buf sides = {0};
    hl_field_print_type(input, &sides);
    hl_buf_append_text(&sides, " in the input, but ");
    hl_field_print_type(table, &sides);
    hl_error_set(err, HL_BAD_OPTION, "field %s is %s in the table; %s", hl_buf_text(&self->path), hl_buf_text(&sides),
                 advice);
    hl_buf_free(&sides);
    return HL_BAD_OPTION;
}

static bool places_rows(absorption *self)
{
    const char *path = hl_buf_text(&self->path);
    return hl_names_contain(&self->config->key_fields, path) ||
           hl_names_contain(&self->config->partition_fields, path) ||
           hl_names_contain(&self->config->merge.ordering_fields, path);
}

static hl_status absorb_plain(absorption *self, hl_field *table, const hl_field *input, hl_error *err)
{
    if (hl_field_is_promotable(input, table))
        return HL_OK;
    /* Java reads a widened decimal only with schema on read. */
    if (!hl_field_is_promotable(table, input) || table->type == HL_TYPE_DECIMAL)
        return refuse_type(self, table, input, "Hudi allows no such change", err);
    if (places_rows(self))
        return refuse_type(self, table, input, "a key, ordering or partition field cannot change its type", err);
    if (!self->may_evolve)
        return refuse_type(self, table, input, "--evolve widens the table's column", err);
    table->type = input->type;
    self->has_widened = true;
    self->has_widened_inside |= strchr(hl_buf_text(&self->path), '.') != NULL;
    return HL_OK;
}

static hl_status absorb(absorption *self, hl_field *table, const hl_field *input, hl_error *err)
{
    if (!hl_type_is_nested(table->type) && !hl_type_is_nested(input->type))
        return absorb_plain(self, table, input, err);
    if (table->type != input->type)
        return refuse_type(self, table, input, "Hudi allows no such change", err);

    size_t parent_size = self->path.size;
    for (size_t i = 0; i < input->child_count; i++) {
        const hl_field *child = &input->children[i];
        ptrdiff_t known = hl_field_index(table, child->name);
        self->path.size = parent_size;
        hl_buf_printf(&self->path, "%s%s", parent_size ? "." : "", child->name);
        if (known < 0 && !self->may_evolve) {
            hl_buf names = {0};
            hl_schema_print_names(table, &names);
            hl_error_set(err, HL_BAD_OPTION, "the input has the field %s, but the table has only: %s; --evolve adds it",
                         hl_buf_text(&self->path), hl_buf_text(&names));
            hl_buf_free(&names);
            return HL_BAD_OPTION;
        }
        if (known < 0) {
            hl_field_add(table, hl_field_copy(child));
            table->children[table->child_count - 1].nullable = true; /* Older rows have no value for it. */
        } else if (absorb(self, &table->children[known], child, err) != HL_OK) {
            return err->status;
        }
    }
    return HL_OK;
}

hl_status hl_schema_absorb(hl_field *table, const hl_field *input, const hl_table_config *config, bool may_evolve,
                           bool *outdates_files, hl_error *err)
{
    absorption self = {.config = config, .may_evolve = may_evolve};
    hl_status status = absorb(&self, table, input, err);
    hl_dialect dialect = hl_dialect_of(config->version);
    *outdates_files = (self.has_widened && !dialect.reads_widened_columns) ||
                      (self.has_widened_inside && !dialect.reads_widened_members);
    hl_buf_free(&self.path);
    return status;
}
