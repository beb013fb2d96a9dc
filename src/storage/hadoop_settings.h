#ifndef HL_STORAGE_HADOOP_SETTINGS_H
#define HL_STORAGE_HADOOP_SETTINGS_H

/* The settings that a Spark job on this machine would give its file systems. */

#include "base/options.h"

/* core-site.xml and hdfs-site.xml, from HADOOP_CONF_DIR or else under HADOOP_HOME, and over them the options. Values
 * are trimmed and have their ${variables} filled in; empty ones are left out. The caller frees `out`. */
HL_MUST_USE hl_status hl_hadoop_settings_load(const hl_options *options, hl_properties *out, hl_error *err);

/* The value of the key that `format` spells, or NULL. Borrowed. */
const char *hl_hadoop_setting(const hl_properties *settings, const char *format, ...) HL_PRINTF(2, 3);

/* NULL if it is unset or empty. */
const char *hl_environment(const char *name);

#endif
