#pragma once

#include <array>
#include <optional>
#include <vector>

#include "broker/bind/relation.h"
#include "broker/plan/runtime_filter.h"

namespace cuvee {

/// Only the first `count` rows in the order of `keys` will be used.
struct TopN {
  std::size_t count = 0;
  std::vector<SortKey> keys = {};
};

/// What the nodes above a relation ask of it, so that servers can send less. The relation must give
/// `columns`. It may ignore `filters` and `top`, since the nodes above apply them again.
struct RequiredProperties {
  ColumnNames columns;
  std::vector<RuntimeFilter> filters = {};
  std::optional<TopN> top = {};
};

/// The operators that compute one relation.
struct Subplan {
  OperatorPtr root;
  int round = 0;  ///< The last round in which one of its leaves is asked.
};

/// Requires the columns that the top node's expressions read.
void require_inputs(Relation& relation, RequiredProperties& required);

/// Restates filters over the input of `definitions`, and drops any filter on a computed column.
[[nodiscard]] std::vector<RuntimeFilter> filters_below(std::vector<RuntimeFilter> filters,
                                                       const Replacements& definitions);
/// Restates `top` over the input of `definitions`. Gives nothing if a key would grow too much.
[[nodiscard]] std::optional<TopN> top_below(std::optional<TopN> top,
                                            const Replacements& definitions);

/// What each input of a join is asked for.
[[nodiscard]] std::array<RequiredProperties, 2> required_of_sides(
    Relation& join, const RequiredProperties& required);
/// The input of a join that is worth reading first, so that its keys can narrow the other.
[[nodiscard]] std::optional<std::size_t> key_source_of(const Relation& join);
/// A filter for each equality between `source` and a column of `target`.
[[nodiscard]] std::vector<RuntimeFilter> runtime_filters_of(const rel::Join& rule,
                                                            const Subplan& source,
                                                            const ColumnTypes& target);

}  // namespace cuvee
