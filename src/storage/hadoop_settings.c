#include "storage/hadoop_settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "storage/xml.h"

enum {
    MAX_SUBSTITUTIONS = 20 /* As in Hadoop; it ends a circle. */
};

const char *hl_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *hl_hadoop_setting(const hl_properties *settings, const char *format, ...)
{
    char key[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(key, sizeof key, format, arguments);
    va_end(arguments);
    return hl_properties_get(settings, key);
}

static void set_trimmed(hl_properties *settings, const char *key, const char *value)
{
    char *name = hl_text_of_view(hl_view_trim(hl_view_of(key)));
    char *text = hl_text_of_view(hl_view_trim(hl_view_of(value)));
    hl_properties_set(settings, name, *text ? text : NULL);
    free(text);
    free(name);
}

/* An included file is a configuration inside the configuration. */
static void add_properties(const xmlNode *parent, hl_properties *out)
{
    for (const xmlNode *node = parent ? parent->children : NULL; node; node = node->next) {
        if (hl_xml_is(node, "configuration"))
            add_properties(node, out);
        if (!hl_xml_is(node, "property"))
            continue;
        char *name = hl_xml_text(node, "name");
        char *value = hl_xml_text(node, "value");
        if (name && value)
            set_trimmed(out, name, value);
        free(value);
        free(name);
    }
}

static hl_status add_file(const char *dir, const char *name, hl_properties *out, hl_error *err)
{
    char *path = hl_path_join(dir, name);
    xmlDoc *document = NULL;
    hl_status status = access(path, F_OK) == 0 ? hl_xml_load(path, &document, err) : HL_OK;
    if (status == HL_OK && document)
        add_properties(xmlDocGetRootElement(document), out);
    xmlFreeDoc(document);
    free(path);
    return status;
}

/* `value` with its first variable filled in, or NULL if it has none that is known. */
static char *substitute(const hl_properties *settings, const char *value)
{
    const char *start = strstr(value, "${");
    const char *end = start ? strchr(start, '}') : NULL;
    if (!end)
        return NULL;
    char *name = hl_text_of_view(hl_view_at(start + 2, (size_t)(end - start - 2)));
    const char *filling =
        hl_text_starts_with(name, "env.") ? getenv(name + strlen("env.")) : hl_properties_get(settings, name);
    free(name);
    bool is_short = filling && strlen(value) + strlen(filling) < 64 * HL_KIB;
    return is_short ? hl_format("%.*s%s%s", (int)(start - value), value, filling, end + 1) : NULL;
}

static void fill_variables(hl_properties *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        for (int n = 0; n < MAX_SUBSTITUTIONS; n++) {
            char *filled = substitute(settings, settings->items[i].value);
            if (!filled)
                break;
            free(settings->items[i].value);
            settings->items[i].value = filled;
        }
    }
}

hl_status hl_hadoop_settings_load(const hl_options *options, hl_properties *out, hl_error *err)
{
    const char *home = hl_environment("HADOOP_HOME");
    char *dir = hl_text_copy(hl_environment("HADOOP_CONF_DIR"));
    if (!dir && home)
        dir = hl_path_join(home, "etc/hadoop");
    hl_status status = dir ? add_file(dir, "core-site.xml", out, err) : HL_OK;
    if (status == HL_OK && dir)
        status = add_file(dir, "hdfs-site.xml", out, err);
    free(dir);
    for (size_t i = 0; i < options->values.count; i++) {
        const hl_property *given = &options->values.items[i];
        if (hl_text_starts_with(given->key, "fs.") || hl_text_starts_with(given->key, "dfs."))
            set_trimmed(out, given->key, given->value);
    }
    fill_variables(out);
    return status;
}
