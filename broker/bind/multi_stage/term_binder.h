#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/bind/multi_stage/binding.h"

namespace cuvee {

/// Outputs by their names in lower case. A name that two different outputs share has no term.
using OutputNames = std::map<std::string, std::optional<Term>>;
void add_output_name(const OutputColumn& output, OutputNames& names);

/// Where an expression stands.
struct Clause {
  std::string_view name;
  bool takes_aggregates = false;
  bool takes_windows = false;
  /// Aliases shadow the columns of FROM, except inside an aggregate.
  const OutputNames* aliases = nullptr;
};

/// A subquery that waits to be joined to the rows for which it is evaluated.
struct PendingSubquery {
  std::string result;  ///< The column that stands for it.
  Relation relation;
  rel::Join rule;
};

/// Binds the expressions of one SELECT. Each aggregate, window function and subquery is set aside,
/// and a column stands in its place.
class TermBinder {
 public:
  /// `scope` and `named_windows` must outlive it.
  TermBinder(Environment around, const NameScope& scope,
             std::span<const ast::NamedWindow> named_windows = {})
      : around_(around), binding_(*around.binding), scope_(scope), named_windows_(named_windows) {}

  [[nodiscard]] QueryResult<Term> bind(const ast::Node& node, const Clause& clause);
  [[nodiscard]] QueryResult<std::vector<Term>> bind_all(std::span<const ast::Node> nodes,
                                                        const Clause& clause);
  [[nodiscard]] QueryResult<Expression> bind_condition(const ast::Node& node, const Clause& clause);
  /// An integer is a position among `ordinals`, unless there are none.
  [[nodiscard]] QueryResult<std::vector<SortKey>> bind_order(
      std::span<const ast::OrderItem> items, const Clause& clause,
      std::span<const OutputColumn> ordinals);

  /// Joins to `input` the waiting subqueries that `expression` needs.
  [[nodiscard]] QueryResult<Relation> join_subqueries(Relation input, const Expression& expression);
  /// The rows of `input` that meet a condition whose subqueries nothing else uses.
  [[nodiscard]] QueryResult<Relation> keep_rows(Relation input, Expression condition);

  bool reads_one_table = false;
  std::vector<Definition> aggregates;
  std::vector<rel::Window> windows;
  std::vector<PendingSubquery> subqueries;

 private:
  [[nodiscard]] QueryResult<Term> bind_column(const ast::Node& node, const Clause& clause);
  [[nodiscard]] QueryResult<Term> bind_call(const ast::Node& node, const Clause& clause);
  [[nodiscard]] QueryResult<Term> bind_scalar_call(const ast::Node& node, Callee callee,
                                                   const Clause& clause);
  [[nodiscard]] QueryResult<Term> bind_row_comparison(const ast::Node& node, const Clause& clause);
  [[nodiscard]] QueryResult<Term> bind_aggregate(const ast::Node& node,
                                                 const Clause& operand_clause,
                                                 const CallPlacer& place);
  [[nodiscard]] QueryResult<Term> bind_grouped(const ast::Node& node, const Clause& clause);
  [[nodiscard]] QueryResult<Term> bind_windowed(const ast::Node& node, const Clause& clause);
  [[nodiscard]] QueryResult<ast::Window> resolve_window(ast::Window window,
                                                        ast::Position position) const;

  [[nodiscard]] QueryResult<BoundRelation> bind_nested(const ast::Node& node);
  [[nodiscard]] QueryResult<Term> bind_scalar_subquery(const ast::Node& node);
  [[nodiscard]] QueryResult<Term> bind_exists(const ast::Node& node);
  /// `test` compares its first operand with a subquery, by `comparison`.
  [[nodiscard]] QueryResult<Term> bind_quantified(const ast::Node& test, const Callee& comparison,
                                                  bool for_all, const Clause& clause);
  [[nodiscard]] Term add_mark(Relation relation, rel::Join rule);

  Environment around_;
  Binding& binding_;
  const NameScope& scope_;
  std::span<const ast::NamedWindow> named_windows_;
  ExpressionList aggregate_calls_;  ///< The expressions of `aggregates`.
};

}  // namespace cuvee
