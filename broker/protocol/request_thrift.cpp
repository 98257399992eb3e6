#include <fmt/core.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <bit>
#include <memory>

#include "broker/protocol/request.h"

// The field ids are those of Pinot's request.thrift and query.thrift. Thrift reports bad bytes by
// exceptions, so this file does too, and decode_request catches them.

namespace cuvee {

namespace {

namespace compact = apache::thrift::protocol;
using ThriftBuffer = apache::thrift::transport::TMemoryBuffer;
using ThriftProtocol = compact::TCompactProtocolT<ThriftBuffer>;

/// A literal's field id, and the Thrift type of its value or of its list's elements.
struct LiteralForm {
  std::int16_t id;
  Type type;
  compact::TType wire;
};

/// The first entry of an id gives the type that it is read as.
constexpr LiteralForm literal_forms[] = {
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

class RequestWriter {
 public:
  std::string write(const InstanceRequest& request) {
    structure([&] {
      field(1, compact::T_I64).writeI64(request.request_id);
      member(2, [&] {
        member(2, [&] { text(1, request.query.table); });
        member(17, [&] { query(request.query); });
      });
      if (request.tables.empty() || !request.segments.empty()) {
        names(3, request.segments);
      }
      field(4, compact::T_BOOL).writeBool(request.trace);
      text(5, request.broker_id);
      if (!request.optional_segments.empty()) {
        names(6, request.optional_segments);
      }
      if (!request.correlation_id.empty()) {
        text(7, request.correlation_id);
      }
      if (!request.tables.empty()) {
        list(8, compact::T_STRUCT, request.tables, [&](const auto& each) { table(each); });
      }
    });
    return buffer_->getBufferAsString();
  }

 private:
  void table(const TableSegments& table) {
    structure([&] {
      text(1, table.table);
      names(2, table.segments);
      if (!table.optional_segments.empty()) {
        names(3, table.optional_segments);
      }
    });
  }

  void query(const PinotQuery& query) {
    member(2, [&] { text(1, query.table); });
    expressions(3, query.select);
    if (query.filter) {
      member(4, [&] { expression(*query.filter); });
    }
    if (!query.group_by.empty()) {
      expressions(5, query.group_by);
    }
    if (!query.order_by.empty()) {
      expressions(6, query.order_by);
    }
    if (query.having) {
      member(7, [&] { expression(*query.having); });
    }
    field(8, compact::T_I32).writeI32(query.limit);
    if (query.offset != 0) {
      field(9, compact::T_I32).writeI32(query.offset);
    }
    field(11, compact::T_MAP)
        .writeMapBegin(compact::T_STRING, compact::T_STRING, query.options.size());
    for (const auto& [key, value] : query.options) {
      out_.writeString(key);
      out_.writeString(value);
    }
    if (query.explain) {
      field(12, compact::T_BOOL).writeBool(true);
    }
  }

  void expressions(std::int16_t id, const std::vector<Expression>& items) {
    list(id, compact::T_STRUCT, items,
         [&](const Expression& each) { structure([&] { expression(each); }); });
  }

  void expression(const Expression& expression) {
    field(1, compact::T_I32).writeI32(static_cast<std::int32_t>(expression.kind));
    if (expression.is_function()) {
      member(2, [&] {
        text(1, expression.name);
        expressions(2, expression.operands);
      });
    } else if (expression.is_literal()) {
      member(3, [&] { literal(expression.value); });
    } else {
      member(4, [&] { text(1, expression.name); });
    }
  }

  void literal(const Value& value) {
    const Type type = value.is_null() ? Type::unknown : value.type();
    const LiteralForm& form = *std::ranges::find(literal_forms, type, &LiteralForm::type);
    if (is_array(type)) {
      list(form.id, form.wire, value.elements(), [&](const Value& each) {
        scalar(form.wire, type == Type::bytes_array ? Value::string(to_string(each)) : each);
      });
    } else {
      field(form.id, form.wire);
      scalar(form.wire, value);
    }
  }

  void scalar(compact::TType wire, const Value& value) {
    if (wire == compact::T_BOOL) {
      out_.writeBool(value.is_null() || value.as_integer() != 0);
    } else if (value.type() == Type::float32) {
      out_.writeI32(std::bit_cast<std::int32_t>(static_cast<float>(value.as_real())));
    } else if (wire == compact::T_I32) {
      out_.writeI32(static_cast<std::int32_t>(value.as_integer()));
    } else if (wire == compact::T_I64) {
      out_.writeI64(value.as_integer());
    } else if (wire == compact::T_DOUBLE) {
      out_.writeDouble(value.as_real());
    } else {
      out_.writeBinary(value.type() == Type::decimal ? value.as_decimal().encode()
                                                     : value.as_text());
    }
  }

  ThriftProtocol& field(std::int16_t id, compact::TType type) {
    out_.writeFieldBegin("", type, id);
    return out_;
  }

  void text(std::int16_t id, const std::string& value) {
    field(id, compact::T_STRING).writeString(value);
  }

  void names(std::int16_t id, const std::vector<std::string>& items) {
    list(id, compact::T_STRING, items, [&](const std::string& each) { out_.writeString(each); });
  }

  void list(std::int16_t id, compact::TType type, const auto& items, const auto& write_item) {
    field(id, compact::T_LIST).writeListBegin(type, items.size());
    for (const auto& item : items) {
      write_item(item);
    }
  }

  void structure(const auto& write_fields) {
    out_.writeStructBegin("");
    write_fields();
    out_.writeFieldStop();
    out_.writeStructEnd();
  }

  void member(std::int16_t id, const auto& write_fields) {
    field(id, compact::T_STRUCT);
    structure(write_fields);
  }

  std::shared_ptr<ThriftBuffer> buffer_ = std::make_shared<ThriftBuffer>();
  ThriftProtocol out_{buffer_};
};

class RequestReader {
 public:
  explicit RequestReader(std::string_view bytes)
      : buffer_(std::make_shared<ThriftBuffer>(
            reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())), bytes.size())),
        // No string or list is longer than the message, and Thrift allocates before it reads.
        in_(buffer_, static_cast<std::int32_t>(bytes.size()),
            static_cast<std::int32_t>(bytes.size())) {}

  InstanceRequest read() {
    InstanceRequest request;
    bool has_id = false;
    bool has_query = false;
    structure([&] {
      if (at(1, compact::T_I64)) {
        in_.readI64(request.request_id);
        has_id = true;
      } else if (at(2, compact::T_STRUCT)) {
        structure([&] {
          if (at(17, compact::T_STRUCT)) {
            request.query = query();
            has_query = true;
          }
        });
      } else if (at(4, compact::T_BOOL)) {
        in_.readBool(request.trace);
      } else if (at(8, compact::T_LIST)) {
        list(compact::T_STRUCT, [&] { request.tables.push_back(table()); });
      }
      names(3, request.segments);
      text(5, request.broker_id);
      names(6, request.optional_segments);
      text(7, request.correlation_id);
    });
    require(has_id && has_query, "it lacks its id or its query");
    return request;
  }

 private:
  static constexpr std::size_t items_max = 2'000'000;

  TableSegments table() {
    TableSegments table;
    structure([&] {
      text(1, table.table);
      names(2, table.segments);
      names(3, table.optional_segments);
    });
    return table;
  }

  PinotQuery query() {
    PinotQuery query;
    structure([&] {
      if (at(2, compact::T_STRUCT)) {
        structure([&] {
          require(!at(2, compact::T_STRUCT) && !at(3, compact::T_STRUCT),
                  "servers run neither subqueries nor joins");
          text(1, query.table);
        });
      } else if (at(4, compact::T_STRUCT)) {
        query.filter = expression(1);
      } else if (at(7, compact::T_STRUCT)) {
        query.having = expression(1);
      } else if (at(8, compact::T_I32)) {
        in_.readI32(query.limit);
      } else if (at(9, compact::T_I32)) {
        in_.readI32(query.offset);
      } else if (at(11, compact::T_MAP)) {
        options(query);
      } else if (at(12, compact::T_BOOL)) {
        in_.readBool(query.explain);
      }
      expressions(3, query.select, 1);
      expressions(5, query.group_by, 1);
      expressions(6, query.order_by, 1);
    });
    return query;
  }

  void options(PinotQuery& query) {
    compact::TType key_type{};
    compact::TType value_type{};
    std::uint32_t size = 0;
    in_.readMapBegin(key_type, value_type, size);
    require(size == 0 || (key_type == compact::T_STRING && value_type == compact::T_STRING),
            "its options are not text");
    count_items(size);
    for (std::string key; size > 0; --size) {
      in_.readString(key);
      in_.readString(query.options[key]);
    }
  }

  void expressions(std::int16_t id, std::vector<Expression>& items, int depth) {
    if (at(id, compact::T_LIST)) {
      list(compact::T_STRUCT, [&] { items.push_back(expression(depth)); });
    }
  }

  Expression expression(int depth) {
    require(depth <= expression_depth_max, "an expression is nested too deeply");
    Expression result;
    std::int32_t declared = -1;
    std::optional<Expression::Kind> found;
    structure([&] {
      if (at(1, compact::T_I32)) {
        in_.readI32(declared);
      } else if (at(2, compact::T_STRUCT)) {
        structure([&] {
          text(1, result.name);
          expressions(2, result.operands, depth + 1);
        });
        found = Expression::Kind::function;
      } else if (at(3, compact::T_STRUCT)) {
        structure([&] { result.value = literal(); });
        found = Expression::Kind::literal;
      } else if (at(4, compact::T_STRUCT)) {
        structure([&] { text(1, result.name); });
        found = Expression::Kind::identifier;
      }
    });
    require(found && declared == static_cast<std::int32_t>(*found),
            "an expression is not of the kind that it declares");
    result.kind = *found;
    return result;
  }

  Value literal() {
    const auto* form = std::ranges::find(literal_forms, field_id_, &LiteralForm::id);
    require(form != std::end(literal_forms) &&
                at(form->id, is_array(form->type) ? compact::T_LIST : form->wire),
            "a literal has a type that servers do not take");
    if (!is_array(form->type)) {
      return scalar(form->type);
    }
    std::vector<Value> elements;
    list(form->wire, [&] { elements.push_back(scalar(element_type(form->type))); });
    return Value::array(form->type, std::move(elements));
  }

  Value scalar(Type type) {
    if (type == Type::boolean || type == Type::unknown) {
      bool flag = false;
      in_.readBool(flag);
      return type == Type::boolean ? Value::boolean(flag) : Value();
    }
    if (type == Type::int32 || type == Type::float32) {
      std::int32_t bits = 0;
      in_.readI32(bits);
      return type == Type::int32 ? Value::int32(bits) : Value::float32(std::bit_cast<float>(bits));
    }
    if (type == Type::int64) {
      std::int64_t number = 0;
      in_.readI64(number);
      return Value::int64(number);
    }
    if (type == Type::float64) {
      double number = 0;
      in_.readDouble(number);
      return Value::float64(number);
    }
    std::string bytes;
    in_.readBinary(bytes);
    if (type != Type::decimal) {
      return Value::text(type, std::move(bytes));
    }
    const Result<Decimal> decimal = Decimal::decode(bytes);
    require(decimal.has_value(), "a decimal is damaged");
    return Value::decimal(*decimal);
  }

  /// Calls `read_field` at each field, and skips the field unless at() claimed it.
  void structure(const auto& read_field) {
    std::string name;
    in_.readStructBegin(name);
    while (in_.readFieldBegin(name, field_type_, field_id_), field_type_ != compact::T_STOP) {
      read_field();
      if (field_type_ != compact::T_STOP) {
        in_.skip(field_type_);
      }
    }
    in_.readStructEnd();
  }

  /// Claims the current field if it is that one.
  bool at(std::int16_t id, compact::TType type) {
    if (field_id_ != id || field_type_ != type) {
      return false;
    }
    field_type_ = compact::T_STOP;
    return true;
  }

  void text(std::int16_t id, std::string& value) {
    if (at(id, compact::T_STRING)) {
      in_.readString(value);
    }
  }

  void names(std::int16_t id, std::vector<std::string>& items) {
    if (at(id, compact::T_LIST)) {
      list(compact::T_STRING, [&] { in_.readString(items.emplace_back()); });
    }
  }

  void list(compact::TType expected, const auto& read_item) {
    compact::TType type{};
    std::uint32_t size = 0;
    in_.readListBegin(type, size);
    require(size == 0 || type == expected, "a list has elements of the wrong type");
    count_items(size);
    for (; size > 0; --size) {
      read_item();
    }
  }

  void count_items(std::size_t count) {
    items_ += count;
    require(items_ <= items_max, "its lists are too long");
  }

  static void require(bool holds, const char* otherwise) {
    if (!holds) {
      throw apache::thrift::TException(otherwise);
    }
  }

  std::shared_ptr<ThriftBuffer> buffer_;
  ThriftProtocol in_;
  std::int16_t field_id_ = 0;
  compact::TType field_type_ = compact::T_STOP;
  std::size_t items_ = 0;
};

}  // namespace

std::string encode_request(const InstanceRequest& request) {
  return RequestWriter().write(request);
}

Result<InstanceRequest> decode_request(std::string_view bytes) {
  if (bytes.size() > request_bytes_max) {
    return Error{Failure::too_large,
                 fmt::format("a request of {} bytes is too large", bytes.size())};
  }
  try {
    return RequestReader(bytes).read();
  } catch (const apache::thrift::TException& error) {
    return invalid(fmt::format("the request cannot be decoded: {}", error.what()));
  }
}

}  // namespace cuvee
