#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "broker/base/time.h"
#include "broker/bind/resolver.h"

// A table's expressionOverrideMap, which replaces parts of its single-stage queries.

namespace cuvee {

/// Parses the entries of a map. As in Pinot, an entry that is not an expression on both sides is
/// skipped.
[[nodiscard]] std::vector<ast::Override> parse_overrides(
    const std::map<std::string, std::string>& entries, TimeOfDay now, DefaultZone zone);

/// Finds the overridden parts of expressions over one table.
class OverrideMatcher {
 public:
  /// Gives what takes the place of `found`, which `entry` overrides.
  using Replacer = absl::FunctionRef<QueryResult<Expression>(const ast::Override& entry,
                                                             const Expression& found)>;

  /// `entries` must outlive it.
  OverrideMatcher(std::span<const ast::Override> entries, const Schema& schema,
                  Semantics semantics);

  /// Replaces each outermost overridden part. Replacements are not searched again.
  [[nodiscard]] QueryResult<Expression> apply(Expression expression, Replacer replace) const;

 private:
  ExpressionList keys_;
  std::vector<const ast::Override*> entries_;  ///< Parallel to `keys_`.
};

/// Resolves an entry's replacement. An error says that the map is at fault, and not the query.
[[nodiscard]] QueryResult<Expression> resolve_replacement(const ast::Override& entry,
                                                          Resolver& resolver);

}  // namespace cuvee
