#pragma once

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <cstdint>

#include "broker/data/type.h"

// The Thrift layout of a request, shared by its writer and its reader. The field ids are those of
// Pinot's request.thrift and query.thrift.

namespace cuvee {

namespace compact = apache::thrift::protocol;
using ThriftBuffer = apache::thrift::transport::TMemoryBuffer;
using ThriftProtocol = compact::TCompactProtocolT<ThriftBuffer>;

/// A literal's field id, and the Thrift type of its value or of its list's elements.
struct LiteralForm {
  std::int16_t id;
  Type type;
  compact::TType wire;
};

/// Where several entries have one id, the first gives the type that the literal is read as.
inline constexpr LiteralForm literal_forms[] = {
    {1, Type::boolean, compact::T_BOOL},
    {4, Type::int32, compact::T_I32},
    {5, Type::int64, compact::T_I64},
    {5, Type::timestamp, compact::T_I64},
    {6, Type::float64, compact::T_DOUBLE},
    {7, Type::string, compact::T_STRING},
    {7, Type::json, compact::T_STRING},
    {8, Type::bytes, compact::T_STRING},
    {8, Type::object, compact::T_STRING},
    {9, Type::unknown, compact::T_BOOL},
    {10, Type::decimal, compact::T_STRING},
    {11, Type::float32, compact::T_I32},
    {12, Type::int32_array, compact::T_I32},
    {12, Type::boolean_array, compact::T_I32},
    {13, Type::int64_array, compact::T_I64},
    {13, Type::timestamp_array, compact::T_I64},
    {14, Type::float32_array, compact::T_I32},
    {15, Type::float64_array, compact::T_DOUBLE},
    {16, Type::string_array, compact::T_STRING},
    {16, Type::bytes_array, compact::T_STRING},
};

}  // namespace cuvee
