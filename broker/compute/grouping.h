#pragma once

#include <memory>
#include <span>
#include <vector>

#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/stop.h"

namespace cuvee {

class KeyIndex;

/// GROUP BY, compiled. With no aggregates it is DISTINCT. With no keys there is always exactly one
/// group. A row counts once for each element of a multi-value key.
struct Grouping {
  std::vector<Evaluator> keys;
  std::vector<Aggregate> aggregates;
  /// The layouts of GroupTable::states() and finals(): the keys, and then the aggregates, repeats
  /// kept. Compile HAVING, ORDER BY and expressions over aggregates against `finals`.
  Layout states;
  Layout finals;

  /// Requires is_aggregate() of each of `aggregates`, and at least one key or aggregate.
  [[nodiscard]] static QueryResult<Grouping> compile(std::span<const Expression> keys,
                                                     std::span<const Expression> aggregates,
                                                     const Layout& input, Semantics semantics);
};

/// Hash aggregation. Groups come out in the order in which they were first met.
class GroupTable {
 public:
  /// `grouping` must outlive the table. Once it holds `groups_max` groups, rows with new keys are
  /// ignored.
  explicit GroupTable(const Grouping& grouping, std::size_t groups_max = no_group);
  GroupTable(GroupTable&&) noexcept;
  GroupTable& operator=(GroupTable&&) noexcept;
  ~GroupTable();

  /// Aggregates rows that have the input's layout.
  [[nodiscard]] QueryStatus update(const Batch& rows, const StopFlag& stop);
  /// Merges partial states that have the layout Grouping::states. Fails with 500 for a state that
  /// cannot be read.
  [[nodiscard]] QueryStatus merge(const Batch& states, const StopFlag& stop);

  void set_groups_max(std::size_t groups_max);

  [[nodiscard]] std::size_t size() const;
  /// An estimate of the memory that the keys, the hash table and the states hold.
  [[nodiscard]] std::size_t byte_size() const;
  // The columns of states() and finals() are named as a server names them.
  [[nodiscard]] Batch states() const;
  [[nodiscard]] Batch finals() const;

 private:
  [[nodiscard]] QueryStatus update_piece(const Batch& rows, const StopFlag& stop);
  [[nodiscard]] std::vector<GroupId> assign(std::span<const Column* const> keys, std::size_t rows);
  [[nodiscard]] Batch collect(Column (Accumulator::*read)() const) const;

  const Grouping* grouping_;
  std::unique_ptr<KeyIndex> index_;  ///< Null when there are no keys.
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

}  // namespace cuvee
