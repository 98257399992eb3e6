#include <algorithm>
#include <bit>
#include <memory>

#include "broker/wire/request.h"
#include "broker/wire/request_layout.h"

namespace cuvee {
namespace {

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
        text(1, std::string(expression.spelling()));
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

}  // namespace

std::string encode_request(const InstanceRequest& request) {
  return RequestWriter().write(request);
}

}  // namespace cuvee
