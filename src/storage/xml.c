#include "storage/xml.h"

#include <libxml/parser.h>
#include <libxml/xinclude.h>
#include <limits.h>

#include "base/text.h"

#define QUIET_AND_LOCAL (XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NONET)

xmlDoc *hl_xml_parse(hl_view text)
{
    if (text.size == 0 || text.size > INT_MAX)
        return NULL;
    return xmlReadMemory(text.data, (int)text.size, NULL, NULL, QUIET_AND_LOCAL);
}

/* The library's own words could quote a secret from the file. */
static void note_line(void *context, const xmlError *error)
{
    int *line = context;
    *line = *line ? *line : error->line;
}

hl_status hl_xml_load(const char *path, xmlDoc **out, hl_error *err)
{
    int line = 0;
    xmlSetStructuredErrorFunc(&line, note_line);
    *out = xmlReadFile(path, NULL, XML_PARSE_NONET);
    bool is_included = *out && xmlXIncludeProcessFlags(*out, XML_PARSE_NONET) >= 0;
    xmlSetStructuredErrorFunc(NULL, NULL);
    if (!*out)
        return hl_fail(err, HL_BAD_OPTION, "%s cannot be read as XML, at line %d", path, line);
    if (!is_included)
        return hl_fail(err, HL_BAD_OPTION, "%s includes a file that cannot be read as XML", path);
    return HL_OK;
}

bool hl_xml_is(const xmlNode *node, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

char *hl_xml_text(const xmlNode *parent, const char *name)
{
    for (const xmlNode *child = parent ? parent->children : NULL; child; child = child->next) {
        if (!hl_xml_is(child, name))
            continue;
        xmlChar *content = xmlNodeGetContent(child);
        char *text = hl_text_copy((const char *)content);
        xmlFree(content);
        return text;
    }
    return NULL;
}
