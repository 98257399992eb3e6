#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "broker/compute/evaluator.h"

namespace cuvee {

/// Groups are numbered from 0 in the order in which they were first met.
using GroupId = std::uint32_t;
/// The group of a row that is left out.
inline constexpr GroupId no_group = std::numeric_limits<GroupId>::max();

/// What an accumulator is reckoned to hold for each group, at the least.
inline constexpr std::size_t group_state_bytes = 16;

/// One aggregate's states for all groups. `groups` has an entry for each row of the column beside
/// it; null rows and rows of no_group are skipped.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Adds groups that have seen no row. It never shrinks.
  virtual void grow(std::size_t group_count) = 0;
  /// Fails if a total leaves the range of its type.
  [[nodiscard]] virtual Status update(const Column& values, std::span<const GroupId> groups) = 0;
  /// Takes what states() gave elsewhere. Fails for a state that cannot be read.
  [[nodiscard]] virtual Status merge(const Column& states, std::span<const GroupId> groups) = 0;
  /// A row for each group, in Pinot's wire form.
  [[nodiscard]] virtual Column states() const = 0;
  [[nodiscard]] virtual Column finals() const = 0;
  /// About what its states hold, beyond group_state_bytes each.
  [[nodiscard]] virtual std::size_t heap_bytes() const { return 0; }
};

/// A call of an aggregate function, typed.
struct Aggregate {
  /// As Pinot names its column: without null handling, count(x) is count(*).
  std::string name = {};
  /// What update() takes. Two arguments are packed into one, and rows that a FILTER drops are null.
  Evaluator argument;
  Type state_type = Type::object;
  Type final_type = Type::float64;
  std::function<std::unique_ptr<Accumulator>()> start;

  /// Requires is_aggregate(call). Fails with 700 for arguments that the function does not take.
  [[nodiscard]] static QueryResult<Aggregate> compile(const Expression& call, const Layout& layout,
                                                      Semantics semantics);
};

/// Also true of filter(aggregate, condition), in which the condition is as for compile_filter.
[[nodiscard]] bool is_aggregate(const Expression& expression);
/// Whether it is any spelling of the name of an aggregate.
[[nodiscard]] bool is_aggregate_name(std::string_view name);
/// Whether a server reads a null as its column's default in that call, even with null handling.
/// The call has no FILTER.
[[nodiscard]] bool is_blind_to_nulls(const Expression& call);
/// An aggregate call without FILTER, as it is sent: by the name for multi-value arguments if it has
/// one, and with a sketch's size, for which clusters may have different defaults.
[[nodiscard]] QueryResult<Expression> spell_for_servers(Expression call, const Layout& layout,
                                                        Semantics semantics);
/// As Pinot names the column of an aggregate: percentile(x, 95.0), sum(x) FILTER(WHERE y = '1').
[[nodiscard]] std::string aggregate_column_name(const Expression& call);
/// Appends the outermost aggregate calls in `expression`, left to right, repeats included.
void collect_aggregates(const Expression& expression, std::vector<Expression>& calls);

}  // namespace cuvee
