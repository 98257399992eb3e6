#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/compute/evaluator.h"
#include "broker/data/schema.h"
#include "broker/sql/ast.h"
#include "broker/sql/terms.h"

namespace cuvee {

/// The one virtual column that no server knows.
inline constexpr std::string_view cluster_name_column = "$clusterName";

/// A virtual column of cluster() and clusterAllReplicas(), unless the table has one of that name.
inline const Field shard_number_column{"_shard_num", Type::int32};

/// The virtual columns that every table has.
[[nodiscard]] std::span<const Field> virtual_columns();
/// Finds a virtual column by its name, ignoring case. Gives null if there is none.
[[nodiscard]] const Field* find_virtual_column(std::string_view name);

/// Whether it is a star, which the single-stage dialect also takes in quotes: COUNT("*").
[[nodiscard]] bool is_single_stage_star(const ast::Node& node);

/// The operator that the node calls, or else the function by the name that servers know.
[[nodiscard]] Callee callee_of(const ast::Node& call);

/// Constant folding: gives the value of a scalar call whose operands are all literals, and any
/// other call unchanged.
[[nodiscard]] QueryResult<Expression> fold_call(Expression call, DefaultZone zone = {});

/// Turns SQL expressions over one table into wire expressions: columns get the schema's spelling,
/// functions Pinot's, and constants are folded. Each call has a number of operands that its
/// function takes; their types are checked when it is compiled.
class Resolver {
 public:
  using Aliases = std::map<std::string_view, const ast::Node*>;

  /// `schema` must outlive the resolver. `has_shards` adds shard_number_column.
  Resolver(std::string table, const Schema& schema, Semantics semantics, bool has_shards = false);

  /// Resolves one expression. A name in `aliases` hides the column of that name.
  [[nodiscard]] QueryResult<Expression> resolve(const ast::Node& node, const Aliases& aliases = {});
  /// A copy of what was resolved before, for an ordinal that names it.
  [[nodiscard]] QueryResult<Expression> repeat(const Expression& resolved, ast::Position position);
  /// The schema's columns, in the order of their names.
  [[nodiscard]] QueryResult<std::vector<Expression>> expand_star(const ast::Node& star);

  /// The columns met so far.
  [[nodiscard]] const Layout& columns() const { return columns_; }

 private:
  [[nodiscard]] bool names_table(std::string_view qualifier) const;
  [[nodiscard]] const Field* find_field(const std::string& name) const;
  [[nodiscard]] Expression use(const Field& field);
  [[nodiscard]] QueryResult<Expression> resolve_column(const ast::Node& node);
  [[nodiscard]] QueryResult<Expression> resolve_call(const ast::Node& node, const Aliases& aliases);
  void keep_exact_literals(const ast::Node& node, Expression& call) const;
  [[nodiscard]] QueryResult<Expression> resolve_aggregate(const ast::Node& node, std::string name,
                                                          const Aliases& aliases);
  [[nodiscard]] QueryResult<Expression> resolve_filtered(const ast::Node& node,
                                                         const Aliases& aliases);

  std::string table_;
  const Schema& schema_;
  Semantics semantics_;
  bool has_shards_;
  Layout columns_;
  /// The fields found so far, by the names that the query wrote.
  std::map<std::string, const Field*> fields_;
  TermBudget terms_{ErrorCode::sql_parsing};
};

}  // namespace cuvee
