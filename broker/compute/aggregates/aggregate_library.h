#pragma once

#include <memory>

#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/functions/functions.h"
#include "broker/wire/object_state.h"

namespace cuvee {

/// One row of the library of aggregates. To add an aggregate, add a row to the table of its family.
struct AggregateFunction {
  enum Trait : std::uint8_t {
    /// It takes multi-value arguments, and also goes by its name with "mv" at the end.
    multi_value = 1,
    /// Pinot's broker adds the "mv" to its name when the argument is multi-value.
    gets_mv_suffix = 2,
    /// On Pinot's servers it reads a null as the column's default, even with null handling.
    nulls_as_defaults = 4,
    /// The result column is named after the first argument alone.
    short_name = 8,
    /// When it is called by its name with "mv", it ignores null handling, even over no rows.
    mv_nulls_as_defaults = 16,
  };

  std::string_view name;  ///< The name as the manual spells it.
  std::size_t operands_min;
  std::size_t operands_max;
  QueryResult<Aggregate> (*bind)(Call call);
  unsigned traits;
  std::string_view usage;  ///< Text for the manual, in the form of Function::usage.
};

[[nodiscard]] std::vector<AggregateFunction> aggregate_functions();
// The tables of the aggregate families.
[[nodiscard]] std::span<const AggregateFunction> exact_aggregates();
[[nodiscard]] std::span<const AggregateFunction> statistic_aggregates();
[[nodiscard]] std::span<const AggregateFunction> collection_aggregates();
[[nodiscard]] std::span<const AggregateFunction> sketch_aggregates();

/// What a written name such as percentile95mv says.
struct AggregateSpelling {
  const AggregateFunction* function = nullptr;  ///< Null if no aggregate has that name.
  bool has_mv_suffix = false;
  std::optional<int> percent = {};  ///< The 95 of percentile95.
};
[[nodiscard]] AggregateSpelling read_aggregate_name(std::string_view name);

/// The state of one group, for aggregates that work a row at a time. The aggregates that queries
/// use most have accumulators of their own instead.
class GroupState {
 public:
  virtual ~GroupState() = default;

  /// Adds one value of the argument. By default, the argument is the state of one row.
  [[nodiscard]] virtual Status add(const Column& values, std::size_t slot) {
    return merge(values, slot);
  }
  [[nodiscard]] virtual Status merge(const Column& states, std::size_t slot) = 0;
  /// The partial state, in Pinot's wire form.
  [[nodiscard]] virtual Value state() const = 0;
  /// The group's result. By default, that is its state.
  [[nodiscard]] virtual Value final_value() const { return state(); }
  /// An estimate of the heap memory that the state holds. It is asked for after every row, so it
  /// must be quick.
  [[nodiscard]] virtual std::size_t heap_bytes() const { return 0; }
};

/// The estimated memory of one value in a std::set or a std::map.
inline constexpr std::size_t tree_node_bytes = 48 + sizeof(Value);

using GroupStatePtr = std::unique_ptr<GroupState>;

/// Makes an aggregate that keeps a GroupState for each group. The state and result types are read
/// from a new state. A group without rows is null if `empty_is_null`.
[[nodiscard]] Aggregate aggregate_by_states(Evaluator argument, bool empty_is_null,
                                            std::function<GroupStatePtr()> start);

/// Makes an aggregate in which each group starts with a copy of `first`.
template <class State>
[[nodiscard]] Aggregate aggregate_of(Evaluator argument, bool empty_is_null, State first) {
  return aggregate_by_states(std::move(argument), empty_is_null,
                             [first] { return GroupStatePtr(new State(first)); });
}

/// The operand at `position`, which must be a number or an array of them, with elements of `type`.
[[nodiscard]] QueryResult<Evaluator> numeric_operand(const Call& call, std::size_t position,
                                                     Type type = Type::float64);
/// The second operand of a percentile, from 0 to 100.
[[nodiscard]] QueryResult<double> percent_operand(const Call& call);
/// The operand at `position`, which must be an integer literal from `least` to `most`.
[[nodiscard]] QueryResult<int> bounded_operand(const Call& call, std::size_t position, int least,
                                               int most, int absent = 0);
/// The type that a literal such as 'INT' names: a number, BOOLEAN, TIMESTAMP or STRING.
[[nodiscard]] QueryResult<Type> declared_type(const Call& call, std::size_t position);

[[nodiscard]] inline Value object_value(std::string cell) {
  return Value::text(Type::object, std::move(cell));
}
/// An OBJECT cell of that kind, around bytes that are already encoded.
[[nodiscard]] inline Value object_value(ObjectKind kind, std::string_view payload) {
  ByteWriter writer = begin_object(kind);
  writer.raw(payload);
  return object_value(writer.take());
}
[[nodiscard]] inline Error unreadable_state() {
  return invalid("a state is of another kind, or does not match its bytes");
}

struct ValueOrder {
  bool operator()(const Value& left, const Value& right) const { return compare(left, right) < 0; }
};

}  // namespace cuvee
