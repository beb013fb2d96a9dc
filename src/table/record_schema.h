#ifndef HL_TABLE_RECORD_SCHEMA_H
#define HL_TABLE_RECORD_SCHEMA_H

/* The Avro schema, as JSON that the caller owns, of a timeline record named without its `Hoodie` prefix. One schema
 * serves every table version, since Java resolves records by field name and skips the fields that it does not know. */
char *hl_record_schema(const char *record);

#endif
