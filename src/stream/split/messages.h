#ifndef HL_STREAM_SPLIT_MESSAGES_H
#define HL_STREAM_SPLIT_MESSAGES_H

/* hl_split_decode gives the table's columns and then one of notes, which carries to a row's part what else the decoder
 * found. A note is an int32: the sum of these. */

#include "columns/field.h"

#define HL_NOTES_COLUMN "_hoodlet_notes"

enum {
    HL_NOTE_DELETE = 1, /* As hl_decode_result's `deletes`. */
    HL_NOTE_NULLED = 2, /* Once for each value that `--lenient` replaced, in this row or in one near it. */
};

static inline bool hl_schema_has_notes(const hl_field *schema)
{
    const hl_field *last = schema->child_count ? &schema->children[schema->child_count - 1] : NULL;
    return last && last->type == HL_TYPE_INT && strcmp(last->name, HL_NOTES_COLUMN) == 0;
}

#endif
