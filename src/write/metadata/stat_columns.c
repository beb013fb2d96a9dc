#include "write/metadata/stat_columns.h"

void hl_stat_columns_add(hl_stat_columns *columns, const hl_field *stored, const char *name)
{
    hl_names steps = {0};
    hl_names_split(name, '.', &steps);
    hl_field_path path = {.field = stored};
    while (path.depth < steps.count && path.field->type == HL_TYPE_STRUCT) {
        ptrdiff_t index = hl_field_index(path.field, steps.items[path.depth]);
        if (index < 0)
            break;
        path.steps[path.depth++] = (uint16_t)index;
        path.field = &path.field->children[index];
    }
    if (path.depth == steps.count && !hl_type_is_nested(path.field->type) && !hl_names_contain(&columns->names, name)) {
        hl_names_add(&columns->names, name);
        path.name = columns->names.items[columns->paths.count];
        hl_vec_push(&columns->paths, path);
    }
    hl_names_free(&steps);
}

void hl_stat_columns_free(hl_stat_columns *columns)
{
    hl_names_free(&columns->names);
    hl_vec_free(&columns->paths);
}

hl_summary *hl_summaries_new(const hl_stat_columns *columns)
{
    return hl_alloc(columns->paths.count + 1, sizeof(hl_summary));
}

void hl_summaries_free(hl_summary *summaries, size_t count)
{
    for (size_t i = 0; summaries && i < count; i++)
        hl_summary_free(&summaries[i]);
    free(summaries);
}
