#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/value.h"
#include "broker/sql/options.h"

// SQL as it was written, for either dialect. Nothing here is resolved or typed.

namespace cuvee {
namespace ast {

/// Both count from 1, and columns count characters.
struct Position {
  int line = 1;
  int column = 1;
};

/// An expression. Operators are calls, named as on the wire: plus, EQUALS, NOT_IN.
struct Node {
  enum class Kind : std::uint8_t { literal, column, star, call };

  Kind kind = Kind::literal;
  Position position = {};
  /// Of a column or a function; of a number, its text.
  std::string name = {};
  /// What stands before the name of a column, or before a star: "sales", "db.sales" or nothing.
  std::string qualifier = {};
  Value value = {};
  std::vector<Node> operands = {};
  bool distinct = false;  ///< COUNT(DISTINCT x)
  int height = 1;         ///< Of the tree from here down. The parser bounds it.
};

struct SelectItem {
  Node expression;
  std::optional<std::string> alias = {};
};

struct OrderItem {
  Node expression;
  bool descending = false;
  std::optional<bool> nulls_last = {};
};

/// What FROM names.
struct Source {
  Position position = {};
  std::string table = {};  ///< With its database, if that was written: "db.sales".
  std::optional<std::string> alias = {};
};

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items = {};
  std::optional<Source> from = {};
  std::optional<Node> where = {};
  std::vector<Node> group_by = {};
  std::optional<Node> having = {};
};

/// Order and limit stand apart from the body because they also apply to set operations.
struct Query {
  Select body = {};
  std::vector<OrderItem> order_by = {};
  std::optional<std::int64_t> limit = {};
  std::int64_t offset = 0;
};

}  // namespace ast

struct Statement {
  /// From SET, of which the last wins, and then from OPTION(...).
  QueryOptions options = {};
  bool explain = false;
  ast::Query query = {};
};

}  // namespace cuvee
