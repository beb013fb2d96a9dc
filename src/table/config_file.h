#ifndef HL_TABLE_CONFIG_FILE_H
#define HL_TABLE_CONFIG_FILE_H

/* How each table version spells its settings in hoodie.properties. Private to this room. */

#include "table/config.h"

#define HL_PROPERTIES_PATH ".hoodie/hoodie.properties"

enum {
    HL_FIRST_LAYOUT_2_VERSION = 8,
    HL_NEWEST_VERSION = 9,
};

static inline bool hl_version_is_writable(int version)
{
    return version == 5 || version == 6 || version == 8 || version == 9;
}

/* Borrowed; NULL if the key is absent or, as Hudi 0.12 leaves unset keys, empty. */
const char *hl_config_text(const hl_table_config *config, const char *key);
bool hl_config_boolean(const hl_table_config *config, const char *key, bool fallback);

/* Fills in the rest of `config` from its `properties`. */
HL_MUST_USE hl_status hl_config_interpret(hl_table_config *config, hl_error *err);

/* The caller frees the result's folder names. */
hl_dialect hl_config_dialect(const hl_table_config *config);

/* Sets the keys that say what `config` says. */
HL_MUST_USE hl_status hl_config_spell(const hl_table_config *config, hl_properties *out, hl_error *err);

/* The same two for `config->merge` alone. */
void hl_merge_rule_interpret(hl_table_config *config);
HL_MUST_USE hl_status hl_merge_rule_spell(const hl_table_config *config, hl_properties *out, hl_error *err);

/* Sets the keys of the metadata table of the table `data`. */
void hl_config_spell_metadata(const hl_table_config *data, hl_properties *out);

#endif
