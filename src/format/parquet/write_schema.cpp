#include "format/parquet/write_schema.hpp"

#include <parquet/exception.h>

extern "C" {
#include "format/parquet/plain.h"
}

namespace hoodlet
{
namespace
{

using parquet::LogicalType;
using parquet::Repetition;
using parquet::Type;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;

NodePtr node_of(const hl_field &field, const char *name);

NodeVector members_of(const hl_field &field)
{
    if (!field.child_count)
        throw parquet::ParquetException("Parquet cannot hold '", field.name, "', a struct without fields");
    NodeVector members;
    for (size_t i = 0; i < field.child_count; i++)
        members.push_back(node_of(field.children[i], field.type == HL_TYPE_ARRAY ? "element" : field.children[i].name));
    return members;
}

NodePtr node_of(const hl_field &field, const char *name)
{
    auto repetition = field.nullable ? Repetition::OPTIONAL : Repetition::REQUIRED;
    auto leaf = [&](Type::type physical, const std::shared_ptr<const LogicalType> &logical = LogicalType::None()) {
        int size = physical == Type::FIXED_LEN_BYTE_ARRAY ? static_cast<int>(hl_plain_width(&field)) : -1;
        return parquet::schema::PrimitiveNode::Make(name, repetition, logical, physical, size);
    };
    auto repeated = [&](const char *inner_name, const NodeVector &members, const auto &logical) {
        return GroupNode::Make(name, repetition, {GroupNode::Make(inner_name, Repetition::REPEATED, members)}, logical);
    };
    switch (field.type) {
    case HL_TYPE_BOOLEAN:
        return leaf(Type::BOOLEAN);
    case HL_TYPE_INT:
        return leaf(Type::INT32);
    case HL_TYPE_LONG:
        return leaf(Type::INT64);
    case HL_TYPE_FLOAT:
        return leaf(Type::FLOAT);
    case HL_TYPE_DOUBLE:
        return leaf(Type::DOUBLE);
    case HL_TYPE_DECIMAL:
        return leaf(Type::FIXED_LEN_BYTE_ARRAY, LogicalType::Decimal(field.precision, field.scale));
    case HL_TYPE_DATE:
        return leaf(Type::INT32, LogicalType::Date());
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        return leaf(Type::INT64,
                    LogicalType::Timestamp(field.type == HL_TYPE_TIMESTAMP, LogicalType::TimeUnit::MICROS));
    case HL_TYPE_STRING:
        return leaf(Type::BYTE_ARRAY, LogicalType::String());
    case HL_TYPE_BINARY:
        return leaf(Type::BYTE_ARRAY);
    case HL_TYPE_ARRAY:
        return repeated("list", members_of(field), LogicalType::List());
    case HL_TYPE_MAP:
        return repeated("key_value", members_of(field.children[0]), LogicalType::Map());
    default:
        return GroupNode::Make(name, repetition, members_of(field));
    }
}

} // namespace

NodePtr to_parquet_schema(const hl_field &schema)
{
    return GroupNode::Make("schema", Repetition::REQUIRED, members_of(schema));
}

} // namespace hoodlet
