#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/data/query_error.h"
#include "broker/data/value.h"
#include "broker/sql/options.h"
#include "broker/wire/op.h"

// SQL as it was written, for either dialect. Nothing here is resolved or typed.

namespace cuvee {
namespace ast {

/// A place in the SQL text. Lines and columns count from 1, and columns count characters.
struct Position {
  int line = 1;
  int column = 1;

  auto operator<=>(const Position&) const = default;
};

struct Query;
struct Window;

/// An expression. An operator is a call, whether it was written as `a = b` or as `equals(a, b)`.
/// Op::some and Op::all stand around a comparison with a subquery.
struct Node {
  enum class Kind : std::uint8_t { literal, column, star, call, subquery };

  Kind kind = Kind::literal;
  Position position = {};
  /// The name of a column, or of a call that was written by name. A number keeps its text here,
  /// and a cast's type what its brackets hold.
  std::string name = {};
  /// What stands before the name of a column, or before a star: "sales", "db.sales" or nothing. A
  /// cast's type has "ARRAY" here if it is an array type.
  std::string qualifier = {};
  Value value = {};
  std::vector<Node> operands = {};
  Op op = Op::none;
  bool distinct = false;  ///< COUNT(DISTINCT x)
  bool is_infix = false;  ///< Written as a / b, and not as divide(a, b).
  int height = 1;         ///< The height of this subtree, which the parser bounds.
  std::shared_ptr<const Query> query = {};    ///< Set for a subquery.
  std::shared_ptr<const Window> window = {};  ///< Set for a call with OVER.
  bool ignores_nulls = false;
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

/// The rows that a window function sees, counted from the current one.
struct Frame {
  bool counts_rows = false;  ///< ROWS, and not RANGE.
  /// Negative for PRECEDING, 0 for CURRENT ROW, and nothing for UNBOUNDED.
  std::optional<std::int64_t> start = {};
  std::optional<std::int64_t> end = 0;

  bool operator==(const Frame&) const = default;
};

struct Window {
  std::string base = {};  ///< The named window that it builds on, if any.
  std::vector<Node> partition_by = {};
  std::vector<OrderItem> order_by = {};
  std::optional<Frame> frame = {};
};

struct NamedWindow {
  std::string name;
  Window window;
};

struct Join;

/// cluster(...) or clusterAllReplicas(...) around a table.
struct ClusterCall {
  bool all_replicas = false;
  std::string list = "default";  ///< The name of the shard list, with its macros unexpanded.
  std::optional<Node> sharding_key = {};
};

/// What FROM names: a table, a subquery or a join.
struct Source {
  Position position = {};
  std::string table = {};  ///< The name includes the database if one was written: "db.sales".
  std::optional<ClusterCall> call = {};
  std::shared_ptr<const Query> query = {};
  bool is_lateral = false;
  std::shared_ptr<const Join> join = {};
  std::optional<std::string> alias = {};
  std::vector<std::string> column_aliases = {};
};

struct Join {
  enum class Kind : std::uint8_t { inner, left, right, full };

  Kind kind = Kind::inner;
  Source left = {};
  Source right = {};
  std::optional<Node> on = {};
  std::vector<std::string> using_columns = {};
  bool is_natural = false;
  std::optional<Node> match_condition = {};  ///< Set for an ASOF JOIN.
};

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items = {};
  std::optional<Source> from = {};
  std::optional<Node> where = {};
  std::vector<Node> group_by = {};
  std::optional<Node> having = {};
  std::vector<NamedWindow> windows = {};
  std::optional<Node> qualify = {};
};

/// An entry of WITH.
struct NamedQuery {
  std::string name;
  std::vector<std::string> columns = {};
  std::shared_ptr<const Query> query = {};
};

struct Query {
  /// A union of one operand is a query in brackets with an order or a limit of its own.
  enum class Kind : std::uint8_t { select, values, set_union, set_intersect, set_except };

  Kind kind = Kind::select;
  Position position = {};
  std::vector<NamedQuery> with = {};
  Select body = {};
  std::vector<std::vector<Node>> rows = {};  ///< The rows of VALUES.
  std::vector<Query> operands = {};          ///< The inputs of a set operation.
  bool keeps_duplicates = false;             ///< ALL
  std::vector<OrderItem> order_by = {};
  std::optional<std::int64_t> limit = {};
  std::int64_t offset = 0;
};

/// An entry of a table's expressionOverrideMap.
struct Override {
  std::string key;  ///< The text of `from`.
  Node from;
  Node to;
};

}  // namespace ast

/// One parsed statement: a query, with the options and the EXPLAIN that were written around it.
struct Statement {
  /// The options of the SET statements, of which the last wins, and then those of OPTION(...).
  QueryOptions options = {};
  bool explain = false;
  /// Why the single-stage dialect refuses it, if its grammar alone shows that.
  std::optional<QueryError> needs_multi_stage = {};
  ast::Query query = {};
  /// The overrides of a single-stage query's table. The broker adds them once it has found the
  /// table.
  std::vector<ast::Override> overrides = {};
};

}  // namespace cuvee
