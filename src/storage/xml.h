#ifndef HL_STORAGE_XML_H
#define HL_STORAGE_XML_H

/* S3's replies and Hadoop's settings, through libxml2. Nothing is fetched from the network. */

#include <libxml/tree.h>

#include "base/buf.h"

/* NULL if it is not XML. The caller frees the result with xmlFreeDoc. */
xmlDoc *hl_xml_parse(hl_view text);

/* With its XIncludes. The caller frees *out with xmlFreeDoc. */
HL_MUST_USE hl_status hl_xml_load(const char *path, xmlDoc **out, hl_error *err);

bool hl_xml_is(const xmlNode *node, const char *name);

/* The text of the first child called `name`, or NULL, also if `parent` is. The caller owns the result. */
char *hl_xml_text(const xmlNode *parent, const char *name);

#endif
