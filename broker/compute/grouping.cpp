#include "broker/compute/grouping.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/compute/key_index.h"
#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

/// Bounds the cross product of multi-value keys in one piece of input.
constexpr std::size_t key_combinations_max = std::size_t{1} << 24;

/// Scalar keys, with a row for each combination of elements in a row of the input.
struct ExpandedKeys {
  std::vector<RowIndex> source_rows;
  Batch keys;
};

/// Multiplies each row of `expanded` by the slots that its source row has in `key`.
QueryStatus expand_by_key(const Column& key, ExpandedKeys& expanded) {
  std::vector<RowIndex> repeats;
  std::vector<RowIndex> source_rows;
  Column elements(element_type(key.type()));
  for (RowIndex row = 0; row < expanded.source_rows.size(); ++row) {
    const RowIndex source = expanded.source_rows[row];
    if (key.is_null(source)) {
      elements.append_null();
    } else {
      for (std::size_t slot = key.slots(source).begin; slot < key.slots(source).end; ++slot) {
        elements.append_slot(key, slot);
      }
    }
    repeats.resize(elements.size(), row);
    source_rows.resize(elements.size(), source);
    if (elements.size() > key_combinations_max) {
      return QueryError{ErrorCode::resource_limit_exceeded,
                        fmt::format("Multi-value keys give more than {} combinations at once",
                                    key_combinations_max)};
    }
  }
  expanded.keys = expanded.keys.take(repeats);
  expanded.keys.add({}, std::move(elements));
  expanded.source_rows = std::move(source_rows);
  return {};
}

QueryResult<ExpandedKeys> expand_keys(std::span<const Column* const> keys, const StopFlag& stop) {
  ExpandedKeys expanded;
  expanded.source_rows.resize(keys[0]->size());
  std::iota(expanded.source_rows.begin(), expanded.source_rows.end(), 0);
  for (const Column* key : keys) {
    CUVEE_TRY(check_stop(stop));
    CUVEE_TRY(expand_by_key(*key, expanded));
  }
  return expanded;
}

std::vector<const Column*> first_columns(const Batch& batch, std::size_t count) {
  const std::span first(batch.columns.data(), count);
  return addresses_of(first);
}

}  // namespace

QueryResult<Grouping> Grouping::compile(std::span<const Expression> keys,
                                        std::span<const Expression> aggregates, const Layout& input,
                                        Semantics semantics) {
  Grouping grouping;
  CUVEE_ASSIGN(grouping.keys, compile_all(keys, input, semantics));
  for (std::size_t index = 0; index < keys.size(); ++index) {
    if (is_array(grouping.keys[index].type())) {
      // Pinot groups a null row of a multi-value column by the default, even with null handling.
      CUVEE_ASSIGN(grouping.keys[index], Evaluator::compile(keys[index], input, {}));
    }
    grouping.states.add(keys[index], element_type(grouping.keys[index].type()));
  }
  grouping.finals = grouping.states;
  for (const Expression& call : aggregates) {
    CUVEE_ASSIGN(Aggregate aggregate, Aggregate::compile(call, input, semantics));
    grouping.states.add(call, aggregate.state_type);
    grouping.finals.add(call, aggregate.final_type);
    grouping.aggregates.push_back(std::move(aggregate));
  }
  return grouping;
}

GroupTable::GroupTable(const Grouping& grouping, std::size_t groups_max) : grouping_(&grouping) {
  if (!grouping.keys.empty()) {
    index_ = std::make_unique<KeyIndex>(
        std::span(grouping.states.types).first(grouping.keys.size()), groups_max);
  }
  for (const Aggregate& aggregate : grouping.aggregates) {
    accumulators_.push_back(aggregate.start());
    accumulators_.back()->grow(size());
  }
}

GroupTable::GroupTable(GroupTable&&) noexcept = default;
GroupTable& GroupTable::operator=(GroupTable&&) noexcept = default;
GroupTable::~GroupTable() = default;

void GroupTable::set_groups_max(std::size_t groups_max) {
  if (index_) {
    index_->set_size_max(groups_max);
  }
}

std::size_t GroupTable::size() const { return index_ ? index_->size() : 1; }

std::size_t GroupTable::byte_size() const {
  std::size_t bytes = index_ ? index_->byte_size() : 0;
  for (const auto& accumulator : accumulators_) {
    bytes += size() * group_state_bytes + accumulator->heap_bytes();
  }
  return bytes;
}

std::vector<GroupId> GroupTable::assign(std::span<const Column* const> keys, std::size_t rows) {
  std::vector<GroupId> groups = index_ ? index_->assign(keys) : std::vector<GroupId>(rows, 0);
  for (const auto& accumulator : accumulators_) {
    accumulator->grow(size());
  }
  return groups;
}

QueryStatus GroupTable::update(const Batch& rows, const StopFlag& stop) {
  return for_each_piece(rows, stop, [&](const Batch& piece) { return update_piece(piece, stop); });
}

QueryStatus GroupTable::update_piece(const Batch& rows, const StopFlag& stop) {
  CUVEE_ASSIGN(ColumnViews keys, ColumnViews::of(grouping_->keys, rows));
  const bool expands = std::ranges::any_of(grouping_->keys, is_array, &Evaluator::type);
  ExpandedKeys expanded;
  if (expands) {
    CUVEE_ASSIGN(expanded, expand_keys(keys.columns, stop));
    keys.columns = first_columns(expanded.keys, keys.columns.size());
  }
  const std::vector<GroupId> groups = assign(keys.columns, rows.row_count());
  for (std::size_t index = 0; index < accumulators_.size(); ++index) {
    Column scratch;
    CUVEE_ASSIGN(const Column* values, grouping_->aggregates[index].argument.view(rows, scratch));
    if (expands) {
      scratch = values->take(expanded.source_rows);
      values = &scratch;
    }
    spend_effort(groups.size());
    if (const Status updated = accumulators_[index]->update(*values, groups); !updated) {
      return QueryError{ErrorCode::query_execution,
                        fmt::format("Cannot compute {}: {}", grouping_->aggregates[index].name,
                                    updated.error().message)};
    }
  }
  return {};
}

QueryStatus GroupTable::merge(const Batch& states, const StopFlag& stop) {
  const std::size_t key_count = grouping_->keys.size();
  return for_each_piece(states, stop, [&](const Batch& piece) -> QueryStatus {
    const std::vector<GroupId> groups = assign(first_columns(piece, key_count), piece.row_count());
    for (std::size_t index = 0; index < accumulators_.size(); ++index) {
      spend_effort(groups.size());
      const Status merged = accumulators_[index]->merge(piece.columns[key_count + index], groups);
      if (!merged) {
        return QueryError{ErrorCode::merge_response,
                          fmt::format("Cannot merge {}: {}", grouping_->aggregates[index].name,
                                      merged.error().message)};
      }
    }
    return {};
  });
}

Batch GroupTable::collect(Column (Accumulator::*read)() const) const {
  Batch batch;
  for (std::size_t index = 0; index < grouping_->keys.size(); ++index) {
    batch.add(to_string(grouping_->states.columns[index]), index_->keys()[index]);
  }
  for (std::size_t index = 0; index < accumulators_.size(); ++index) {
    batch.add(grouping_->aggregates[index].name, (*accumulators_[index].*read)());
  }
  return batch;
}

Batch GroupTable::states() const { return collect(&Accumulator::states); }
Batch GroupTable::finals() const { return collect(&Accumulator::finals); }

}  // namespace cuvee
