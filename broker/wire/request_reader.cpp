#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "broker/wire/request.h"
#include "broker/wire/request_layout.h"

namespace cuvee {
namespace {

/// Decodes a request. Thrift reports bad bytes by exceptions, so this class does too, and
/// decode_request catches them.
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
    if (found == Expression::Kind::function) {
      return Expression::call(result.name, std::move(result.operands));
    }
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

  /// Claims the current field if it has this id and type.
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
