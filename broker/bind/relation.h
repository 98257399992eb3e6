#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "broker/compute/ordering.h"
#include "broker/data/schema.h"
#include "broker/sql/ast.h"
#include "broker/sql/terms.h"

// A query as relational algebra: what either binder gives, and what the planner takes.
//
// In a multi-stage query every column has a name that is unique in the whole query, and expressions
// are over those names, with all coercions written out. Only an aggregate or a set operation drops
// a column; the planner leaves out what nothing reads. A single-stage query names no columns. As in
// a request to a server, an expression such as `sum(a)` reads the column that it defines.

namespace cuvee {

struct Grouping;

/// How the broker evaluates a multi-stage query. Outer joins make nulls, whatever the options say.
inline constexpr Semantics relational_semantics{
    .null_handling = true, .integer_arithmetic = true, .sql_integers = true};

/// The function that gives a multi-value column its single-stage meaning.
inline constexpr std::string_view array_to_mv = "arraytomv";

/// What a binder knows of a table.
struct TableFacts {
  std::string key;  ///< Equal for all references to one table.
  std::shared_ptr<const Schema> schema = {};
  double rows = 0;  ///< An estimate.
};

/// A typed column, and the expression that computes it.
struct Definition {
  std::string name;
  Expression expression;
  Type type = Type::unknown;
};

enum class JoinKind : std::uint8_t {
  inner,
  left,
  full,
  semi,    ///< The left rows that have a match.
  anti,    ///< The left rows that have no match.
  mark,    ///< Each left row, with a BOOLEAN that tells whether it has a match.
  single,  ///< A left join that fails if a row has two matches.
};

struct WindowCall {
  Definition column;
  ast::Frame frame = {};
  bool ignores_nulls = false;
};

/// The kinds of node in a Relation.
namespace rel {

/// Constant rows.
struct Values {
  std::vector<Definition> columns = {};
  Batch rows = {};
};

/// The rows of a table.
struct Scan {
  TableFacts table;
  Layout source = {};                    ///< The table's own columns, virtual ones too.
  std::vector<Definition> columns = {};  ///< Expressions over `source`, which servers compute.
};

/// The distinct values that a correlated subquery reads from the left input of the join that has
/// the same `anchor`.
struct OuterKeys {
  std::vector<Definition> columns;
  int anchor = 0;
  double rows = 0;  ///< An estimate.
};

/// Keeps the rows that meet every condition.
struct Filter {
  std::vector<Expression> conditions;
};

/// Adds computed columns.
struct Extend {
  std::vector<Definition> columns;
};

/// Gives `keys` and `calls` for each group.
struct Aggregate {
  std::vector<Definition> keys = {};
  std::vector<Definition> calls = {};
  /// The single-stage binder compiles the grouping to learn its types, and leaves it for the
  /// planner.
  std::shared_ptr<Grouping> compiled = {};
};

/// Adds a column for each call of a window function.
struct Window {
  std::vector<Expression> partition_by = {};
  std::vector<SortKey> order_by = {};
  std::vector<WindowCall> calls = {};
};

struct Join {
  JoinKind kind = JoinKind::inner;
  std::vector<Expression> conditions = {};
  /// A mark join marks an unmatched row null, and not false, if the row has a match under any one
  /// of these lists of conditions.
  std::vector<std::vector<Expression>> null_aware = {};
  /// An inequality, left against right. Only the closest row that meets it is a match.
  std::optional<Expression> as_of = {};
  std::string mark = {};  ///< The name of a mark join's BOOLEAN column.
  int anchor = 0;         ///< Not 0 if the right input has OuterKeys of the left input.
};

/// Sorts, and then applies `offset` and `limit`.
struct Order {
  std::vector<SortKey> keys;
  std::optional<std::int64_t> limit = {};
  std::int64_t offset = 0;

  [[nodiscard]] bool cuts_rows() const { return limit || offset > 0; }
};

/// UNION ALL, INTERSECT or EXCEPT.
struct SetOperation {
  ast::Query::Kind kind = ast::Query::Kind::set_union;
  bool keeps_duplicates = true;
  std::vector<Definition> columns = {};
  std::vector<std::vector<Expression>> operands = {};  ///< Each input's expressions for `columns`.
};

}  // namespace rel

struct Relation {
  std::variant<rel::Values, rel::Scan, rel::OuterKeys, rel::Filter, rel::Extend, rel::Aggregate,
               rel::Window, rel::Join, rel::Order, rel::SetOperation>
      node = {};
  std::vector<Relation> inputs = {};

  template <class Node>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Node>(node);
  }
  /// Null if the node is of another kind.
  template <class Node>
  [[nodiscard]] Node* as() {
    return std::get_if<Node>(&node);
  }
  template <class Node>
  [[nodiscard]] const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

/// A whole bound query.
struct LogicalPlan {
  Relation relation;
  /// The columns of the result, under the names that it shows. The types of a single-stage result
  /// are left to project_result.
  std::vector<Definition> outputs;
};

using ColumnNames = std::set<std::string, std::less<>>;
using ColumnTypes = std::map<std::string, Type, std::less<>>;
using Replacements = std::map<std::string, Expression, std::less<>>;

/// Makes names that no other column of the query has.
class ColumnNamer {
 public:
  [[nodiscard]] std::string fresh(const std::string& hint);
  [[nodiscard]] int fresh_anchor() { return ++anchors_; }

 private:
  std::map<std::string, int> uses_;
  int anchors_ = 0;
};

/// A node with one input.
template <class Node>
[[nodiscard]] Relation node_over(Relation input, Node node) {
  Relation relation{std::move(node)};
  relation.inputs.push_back(std::move(input));
  return relation;
}
/// Gives `input` itself if there are no conditions.
[[nodiscard]] Relation filtered(Relation input, std::vector<Expression> conditions);
/// Gives `input` itself if there are no columns.
[[nodiscard]] Relation extended(Relation input, std::vector<Definition> columns);
[[nodiscard]] Relation joined(Relation left, Relation right, rel::Join rule);

/// Every node of the tree, each before its inputs.
[[nodiscard]] std::vector<Relation*> nodes_of(Relation& tree);
[[nodiscard]] bool gives_right_columns(JoinKind kind);
[[nodiscard]] ColumnTypes columns_of(const Relation& relation);
/// The columns of enclosing queries that the relation reads.
[[nodiscard]] ColumnNames outer_columns(Relation& relation);
/// Visits the columns that the top node defines.
void for_each_definition(const Relation& relation,
                         const std::function<void(const Definition&)>& visit);

using ExpressionVisitor = std::function<void(Expression&)>;
void for_each_expression(rel::Join& rule, const ExpressionVisitor& visit);
void for_each_expression(rel::Window& rule, const ExpressionVisitor& visit);
/// Visits the expressions that the top node evaluates over its inputs.
void for_each_expression(Relation& relation, const ExpressionVisitor& visit);

void add_columns(const Expression& expression, ColumnNames& names);
[[nodiscard]] bool reads_only(const Expression& expression, const ColumnTypes& columns);
[[nodiscard]] bool reads_any(const Expression& expression, const ColumnNames& names);
[[nodiscard]] Expression substitute(const Expression& expression, const Replacements& replacements);
/// Substitutes, or gives nothing if the result would be too large or too deeply nested.
[[nodiscard]] std::optional<Expression> substitute_if_small(const Expression& expression,
                                                            const Replacements& replacements);
[[nodiscard]] Replacements definitions_of(std::span<const Definition> columns);
/// Appends the operands of an AND, or else the condition itself. TRUE is left out.
void add_conjuncts(Expression condition, std::vector<Expression>& conjuncts);
/// Requires at least one condition.
[[nodiscard]] Expression conjunction_of(std::vector<Expression> conditions);
/// Drops the sort keys that decide nothing: literals, and repeats of an earlier key's expression.
[[nodiscard]] std::vector<SortKey> without_redundant_keys(std::vector<SortKey> keys);

}  // namespace cuvee
