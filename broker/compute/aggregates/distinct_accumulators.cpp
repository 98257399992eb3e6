#include <array>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/compute/aggregates/accumulators.h"
#include "broker/compute/key_index.h"
#include "broker/wire/object_state.h"

namespace cuvee {
namespace {

/// Keeps each group's set of values. All the sets share one index of (group, value) pairs.
class DistinctAccumulator final : public Accumulator {
 public:
  enum class Outcome : std::uint8_t { count, sum, average };

  DistinctAccumulator(AccumulatorSetup setup, Outcome outcome)
      : setup_(setup), outcome_(outcome), pairs_(std::array{Type::int64, setup.element}) {}

  void grow(std::size_t group_count) override { group_count_ = group_count; }

  Status update(const Column& values, std::span<const GroupId> groups) override {
    Column owners(Type::int64);
    Column members(setup_.element);
    for_each_grouped_slot(values, groups, [&](GroupId group, std::size_t slot) {
      owners.append_integer(group);
      members.append_slot(values, slot);
    });
    insert(owners, members);
    return {};
  }

  Status merge(const Column& states, std::span<const GroupId> groups) override {
    Column owners(Type::int64);
    Column members(setup_.element);
    const auto absorb = [&](GroupId group, std::string_view cell) -> Status {
      CUVEE_ASSIGN(const Column set, decode_set(cell));
      if (set.size() > 0 && set.storage() != members.storage()) {
        return invalid(fmt::format("a set of {} came for a column of {}", to_string(set.type()),
                                   to_string(members.type())));
      }
      for (std::size_t slot = 0; slot < set.size(); ++slot) {
        owners.append_integer(group);
        members.append_slot(set, slot);
      }
      return {};
    };
    CUVEE_TRY(for_each_grouped_state(states, groups, absorb));
    insert(owners, members);
    return {};
  }

  [[nodiscard]] Column states() const override {
    Column column(Type::object);
    for (const std::vector<RowIndex>& rows : rows_by_group()) {
      column.append_text(encode_set(rows.empty() ? Column(Type::int32) : members().take(rows)));
    }
    return column;
  }

  [[nodiscard]] Column finals() const override {
    Column column(outcome_ == Outcome::count ? Type::int32 : Type::float64);
    for (const std::vector<RowIndex>& rows : rows_by_group()) {
      if (outcome_ == Outcome::count) {
        column.append_integer(static_cast<std::int64_t>(rows.size()));
      } else if (rows.empty() && setup_.null_handling) {
        column.append_null();
      } else {
        const double divisor = outcome_ == Outcome::sum ? 1 : static_cast<double>(rows.size());
        const auto number_at = [this](RowIndex row) { return members().element(row).to_double(); };
        column.append_real(total_of(rows, number_at) / divisor);
      }
    }
    return column;
  }
  [[nodiscard]] std::size_t heap_bytes() const override { return pairs_.byte_size(); }

 private:
  void insert(const Column& owners, const Column& members) {
    static_cast<void>(pairs_.assign(std::array{&owners, &members}));
  }

  [[nodiscard]] const Column& members() const { return pairs_.keys()[1]; }

  [[nodiscard]] std::vector<std::vector<RowIndex>> rows_by_group() const {
    std::vector<std::vector<RowIndex>> rows(group_count_);
    for (RowIndex row = 0; row < pairs_.size(); ++row) {
      rows[pairs_.keys()[0].integer(row)].push_back(row);
    }
    return rows;
  }

  AccumulatorSetup setup_;
  Outcome outcome_;
  KeyIndex pairs_;
  std::size_t group_count_ = 0;
};

}  // namespace

AccumulatorPtr start_distinct_count(AccumulatorSetup setup) {
  return std::make_unique<DistinctAccumulator>(setup, DistinctAccumulator::Outcome::count);
}

AccumulatorPtr start_distinct_sum(AccumulatorSetup setup) {
  return std::make_unique<DistinctAccumulator>(setup, DistinctAccumulator::Outcome::sum);
}

AccumulatorPtr start_distinct_average(AccumulatorSetup setup) {
  return std::make_unique<DistinctAccumulator>(setup, DistinctAccumulator::Outcome::average);
}

}  // namespace cuvee
