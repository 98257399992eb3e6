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

/// The least memory that an accumulator is assumed to hold for each group.
inline constexpr std::size_t group_state_bytes = 16;

/// Holds one aggregate's states for all groups. A server calls update() with rows and sends
/// states(). The broker calls merge() with what the servers sent, and reads finals(). `groups` has
/// an entry for each row of the column that is passed with it; null rows and rows of no_group are
/// skipped.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Adds groups that have seen no row. It never shrinks.
  virtual void grow(std::size_t group_count) = 0;
  /// Fails if a total leaves the range of its type.
  [[nodiscard]] virtual Status update(const Column& values, std::span<const GroupId> groups) = 0;
  /// Merges partial states that another accumulator's states() gave. Fails for a state that cannot
  /// be read.
  [[nodiscard]] virtual Status merge(const Column& states, std::span<const GroupId> groups) = 0;
  /// The partial states, with a row for each group, in Pinot's wire form.
  [[nodiscard]] virtual Column states() const = 0;
  [[nodiscard]] virtual Column finals() const = 0;
  /// An estimate of the memory that the states hold, beyond group_state_bytes for each.
  [[nodiscard]] virtual std::size_t heap_bytes() const { return 0; }
};

/// A compiled call of an aggregate function: its argument, its types and a factory of accumulators.
struct Aggregate {
  /// Pinot's name for the result column. Without null handling, count(x) is count(*).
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

/// Whether it calls an aggregate function, either directly or as filter(aggregate, condition). The
/// condition has the form that compile_filter takes.
[[nodiscard]] bool is_aggregate(const Expression& expression);
/// Whether it is any spelling of the name of an aggregate.
[[nodiscard]] bool is_aggregate_name(std::string_view name);
/// Whether a server reads a null as its column's default in that call, even with null handling.
/// The call has no FILTER.
[[nodiscard]] bool reads_nulls_as_defaults(const Expression& call);
/// Gives an aggregate call without FILTER the form that is sent to servers. A multi-value argument
/// selects the name that ends in "mv", if the function has one. A sketch's size is written out,
/// because clusters may have different defaults.
[[nodiscard]] QueryResult<Expression> to_server_aggregate(Expression call, const Layout& layout,
                                                          Semantics semantics);
/// Pinot's name for the column of an aggregate: percentile(x, 95.0), sum(x) FILTER(WHERE y = '1').
[[nodiscard]] std::string aggregate_column_name(const Expression& call);
/// Appends the outermost aggregate calls in `expression`, left to right, repeats included.
void collect_aggregates(const Expression& expression, std::vector<Expression>& calls);

}  // namespace cuvee
