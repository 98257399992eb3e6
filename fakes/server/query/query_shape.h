#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "broker/compute/ordering.h"
#include "broker/wire/request.h"

namespace cuvee::fakes {

/// What a request asks a server to compute, before any type is known.
struct QueryShape {
  enum class Kind : std::uint8_t { selection, distinct, aggregation, group_by };

  Kind kind = Kind::selection;
  /// A selection's items, or the keys of DISTINCT or GROUP BY, without their aliases.
  std::vector<Expression> keys;
  /// The aggregates of the select list, repeats included, and then those that are only in HAVING or
  /// ORDER BY.
  std::vector<Expression> aggregates;
  /// The select list and HAVING of a query with aggregates, which are for the broker to compute.
  std::vector<Expression> results;
  std::vector<SortKey> order;
  std::optional<Expression> filter;
  std::size_t limit = 0;
  std::size_t offset = 0;
  bool has_having = false;

  /// Fails where a real server cannot even build its context, and so never replies.
  [[nodiscard]] static Result<QueryShape> of(const PinotQuery& query);
  /// The columns that are read from the rows that pass the filter.
  [[nodiscard]] ExpressionList projected_columns() const;
};

/// Adds the columns that `expression` reads, except `*` and those already there.
void collect_columns(const Expression& expression, ExpressionList& columns);

}  // namespace cuvee::fakes
