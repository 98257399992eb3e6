#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/compute/ordering.h"
#include "broker/data/schema.h"
#include "broker/sql/ast.h"
#include "broker/sql/terms.h"

// A multi-stage query as relational algebra. Every column has a name that is unique in the whole
// query, and expressions are wire expressions over those names, with all coercions written out.
// No step drops a column: the planner leaves out what nothing needs.

namespace cuvee {

/// How the broker evaluates these expressions. Outer joins make nulls, whatever the options say.
inline constexpr Semantics relational_semantics{
    .null_handling = true, .integer_arithmetic = true, .sql_integers = true};

/// The function that gives a multi-value column its single-stage meaning.
inline constexpr std::string_view array_to_mv = "arraytomv";

struct TableFacts {
  std::string key;  ///< Equal for all references to one table.
  std::shared_ptr<const Schema> schema;
  double rows = 0;  ///< An estimate.
};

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
  anti,    ///< Those that have none.
  mark,    ///< Each left row, with a BOOLEAN that tells whether it has a match.
  single,  ///< A left join that fails if a row has two matches.
};

struct JoinRule {
  JoinKind kind = JoinKind::inner;
  std::vector<Expression> conditions = {};
  /// Of a mark join: a row without a match is marked null if it has one under any of these.
  std::vector<std::vector<Expression>> doubts = {};
  /// An inequality, left against right. Only the closest row that meets it is a match.
  std::optional<Expression> as_of = {};
  std::string mark = {};
};

struct WindowCall {
  Definition column;
  ast::Frame frame = {};
  bool ignores_nulls = false;
};

struct WindowRule {
  std::vector<Expression> partition_by = {};
  std::vector<SortKey> order_by = {};
  std::vector<WindowCall> calls = {};
};

struct Relation {
  enum class Kind : std::uint8_t {
    table,       ///< `columns` are defined by the table's own.
    values,      ///< `rows` holds `columns`.
    outer_keys,  ///< The distinct `columns` of the left input of the join with the same `anchor`.
    filter,
    extend,     ///< Adds `columns`.
    aggregate,  ///< Gives `keys` and `columns`.
    window,
    join,
    order,    ///< Sorts, and then applies `offset` and `limit`.
    combine,  ///< A set operation. `operands` has each input's expressions for `columns`.
  };

  Kind kind = Kind::values;
  std::vector<Relation> inputs = {};
  std::vector<Definition> columns = {};

  TableFacts table = {};
  Batch rows = {};
  int anchor = 0;
  std::vector<Expression> conditions = {};
  std::vector<Definition> keys = {};
  WindowRule window = {};
  JoinRule join = {};
  std::vector<SortKey> order_by = {};
  std::optional<std::int64_t> limit = {};
  std::int64_t offset = 0;
  ast::Query::Kind operation = ast::Query::Kind::set_union;
  bool keeps_duplicates = true;
  std::vector<std::vector<Expression>> operands = {};

  [[nodiscard]] bool cuts_rows() const { return limit || offset > 0; }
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

[[nodiscard]] Relation step_over(Relation input, Relation::Kind kind);
// These two give `input` itself if there is nothing to do.
[[nodiscard]] Relation filtered(Relation input, std::vector<Expression> conditions);
[[nodiscard]] Relation extended(Relation input, std::vector<Definition> columns);
[[nodiscard]] Relation joined(Relation left, Relation right, JoinRule rule);

[[nodiscard]] bool gives_right_columns(JoinKind kind);
[[nodiscard]] ColumnTypes columns_of(const Relation& relation);
/// The columns of enclosing queries that it reads.
[[nodiscard]] ColumnNames outer_columns(const Relation& relation);

using ExpressionVisitor = std::function<void(Expression&)>;
void for_each_expression(JoinRule& rule, const ExpressionVisitor& visit);
void for_each_expression(WindowRule& rule, const ExpressionVisitor& visit);
/// Those over its inputs' columns, and not its inputs' own.
void for_each_expression(Relation& relation, const ExpressionVisitor& visit);

void add_columns(const Expression& expression, ColumnNames& names);
[[nodiscard]] bool reads_only(const Expression& expression, const ColumnTypes& columns);
[[nodiscard]] bool reads_any(const Expression& expression, const ColumnNames& names);
[[nodiscard]] Expression substitute(const Expression& expression, const Replacements& replacements);
/// The same, or nothing if that would repeat or nest too much.
[[nodiscard]] std::optional<Expression> substitute_if_small(const Expression& expression,
                                                            const Replacements& replacements);
[[nodiscard]] Replacements definitions_of(std::span<const Definition> columns);
/// Appends the operands of an AND, or else the condition itself. TRUE is left out.
void add_conjuncts(Expression condition, std::vector<Expression>& conjuncts);
/// Requires at least one.
[[nodiscard]] Expression conjunction_of(std::vector<Expression> conditions);

}  // namespace cuvee
