#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/value.h"
#include "broker/wire/op.h"

namespace cuvee {

/// An expression as servers take it: a literal, a column, or a call of an operator or a function.
/// Functions are named in lower case without underscores.
struct Expression {
  enum class Kind : std::uint8_t { literal, identifier, function };

  Kind kind = Kind::literal;
  Op op = Op::none;
  std::string name = {};  ///< The name of the column or the function. An operator has none.
  /// The value of a literal. On the wire a TIMESTAMP becomes a LONG, JSON a STRING and a null
  /// UNKNOWN. Arrays of BOOLEAN and TIMESTAMP become arrays of INT and LONG, and an array of BYTES
  /// becomes hexadecimal strings.
  Value value = {};
  std::vector<Expression> operands = {};

  [[nodiscard]] static Expression literal(Value value) { return {.value = std::move(value)}; }
  [[nodiscard]] static Expression identifier(std::string name) {
    return {Kind::identifier, Op::none, std::move(name)};
  }
  [[nodiscard]] static Expression call(Callee callee, std::vector<Expression> operands) {
    return {Kind::function, callee.op, std::move(callee.name), {}, std::move(operands)};
  }

  [[nodiscard]] static Expression text(std::string_view text) {
    return literal(Value::string(std::string(text)));
  }
  [[nodiscard]] static Expression boolean(bool truth) { return literal(Value::boolean(truth)); }
  /// An array is cast element by element, so the call names the element type of `type`.
  [[nodiscard]] static Expression cast(Expression operand, Type type) {
    return call(Op::cast, {std::move(operand), text(to_string(element_type(type)))});
  }
  [[nodiscard]] static Expression count_rows() { return call("count", {identifier("*")}); }
  /// Joins at least one condition by AND or OR. A single condition stands for itself.
  [[nodiscard]] static Expression connect(Op op, std::vector<Expression> conditions) {
    return conditions.size() == 1 ? std::move(conditions[0]) : call(op, std::move(conditions));
  }

  [[nodiscard]] bool is_literal() const { return kind == Kind::literal; }
  [[nodiscard]] bool is_identifier() const { return kind == Kind::identifier; }
  [[nodiscard]] bool is_function() const { return kind == Kind::function; }
  /// Whether it calls any of the given operators, families and function names.
  [[nodiscard]] bool is_call(auto... wanted) const {
    return is_function() && (callee_matches(op, name, wanted) || ...);
  }
  [[nodiscard]] Callee callee() const { return {op, name}; }
  /// The name on the wire of what it calls.
  [[nodiscard]] std::string_view spelling() const {
    return op == Op::none ? name : spelling_of(op);
  }

  bool operator==(const Expression&) const = default;
};

/// The name that Pinot gives to a result column of this expression: plus(a,'1'), with every literal
/// quoted.
[[nodiscard]] std::string to_string(const Expression& expression);

/// A single-stage query on one table, as a server takes it. It mirrors Pinot's Thrift struct of the
/// same name.
struct PinotQuery {
  std::string table;  ///< Includes the type, as in sales_OFFLINE.
  std::vector<Expression> select = {};
  std::optional<Expression> filter = {};
  std::vector<Expression> group_by = {};
  /// Each is asc(e) or desc(e), perhaps inside nullsfirst() or nullslast().
  std::vector<Expression> order_by = {};
  std::optional<Expression> having = {};
  std::int32_t limit = 10;
  std::int32_t offset = 0;
  std::map<std::string, std::string, std::less<>> options = {};
  bool explain = false;

  bool operator==(const PinotQuery&) const = default;
};

/// The segments of one physical table in a request on a logical table.
struct TableSegments {
  std::string table;
  std::vector<std::string> segments = {};
  std::vector<std::string> optional_segments = {};

  bool operator==(const TableSegments&) const = default;
};

/// What a broker sends to a server: a query, and the segments to run it on. It mirrors Pinot's
/// Thrift struct of the same name.
struct InstanceRequest {
  std::int64_t request_id = 0;
  PinotQuery query = {};
  std::vector<std::string> segments = {};
  /// The server reads these segments if it has them, and does not report them missing if not.
  std::vector<std::string> optional_segments = {};
  /// For a logical table, this replaces `segments` and `optional_segments`.
  std::vector<TableSegments> tables = {};
  std::string broker_id = {};
  std::string correlation_id = {};  ///< Pinot's `cid`.
  bool trace = false;

  bool operator==(const InstanceRequest&) const = default;
};

inline constexpr int expression_depth_max = 256;
inline constexpr std::size_t request_bytes_max = std::size_t{64} << 20;

/// Encodes a request in Thrift's compact protocol, without the frame's length.
[[nodiscard]] std::string encode_request(const InstanceRequest& request);
/// Decodes a request, and skips unknown fields. Refuses joins, subqueries, and requests past
/// expression_depth_max or request_bytes_max.
[[nodiscard]] Result<InstanceRequest> decode_request(std::string_view bytes);

}  // namespace cuvee
