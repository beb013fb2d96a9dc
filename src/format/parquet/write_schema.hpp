#ifndef HL_FORMAT_PARQUET_WRITE_SCHEMA_HPP
#define HL_FORMAT_PARQUET_WRITE_SCHEMA_HPP

#include <parquet/schema.h>

#include "format/parquet.h"

namespace hoodlet
{

/* Throws for a struct without fields, which Parquet cannot hold. */
parquet::schema::NodePtr to_parquet_schema(const hl_field &schema);

} // namespace hoodlet

#endif
