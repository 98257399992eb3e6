#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/compute/evaluator.h"
#include "broker/data/schema.h"
#include "broker/routing/shard_lists.h"
#include "broker/sql/ast.h"

namespace cuvee {

/// The integer by which the caller says that a table's rows are spread over shards. It is computed
/// by the multi-stage rules in both dialects, so `id / 2` is an integer.
class ShardingKey {
 public:
  /// Fails with 700 unless it is an integer expression over the table's columns.
  [[nodiscard]] static QueryResult<ShardingKey> bind(const ast::Node& written,
                                                     const std::string& table,
                                                     const Schema& schema);

  [[nodiscard]] const Expression& expression() const { return expression_; }
  /// For each shard, whether a row that obeys the key and passes `filter` can be there. The filter
  /// is as servers take it.
  [[nodiscard]] std::vector<bool> shards_used(const Expression& filter,
                                              std::span<const Shard> shards) const;

 private:
  ShardingKey(Expression expression, Layout columns, Evaluator evaluator);

  /// The keys that a matching row may have, if the filter pins each column of the key.
  [[nodiscard]] std::optional<std::vector<Value>> keys_by_columns(const Expression& filter) const;
  /// The keys that a matching row may have, if the filter pins the key's expression itself.
  [[nodiscard]] std::optional<std::vector<Value>> keys_as_written(const Expression& filter) const;

  Expression expression_;
  Layout columns_;
  Evaluator evaluator_;
};

}  // namespace cuvee
