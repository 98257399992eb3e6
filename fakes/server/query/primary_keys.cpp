#include "fakes/server/query/execution.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "broker/compute/key_index.h"
#include "broker/compute/stop.h"

namespace cuvee::fakes {
namespace {

/// Tracks the row that is visible for each primary key of one partition.
class VisibleRows {
 public:
  explicit VisibleRows(const NamedSegment& any)
      : config_(*any.config), schema_(*any.schema), columns_(schema_.primary_key) {
    for (const std::string& name : {config_.comparison_column, config_.delete_column}) {
      if (config_.is_upsert && !name.empty()) {
        columns_.push_back(name);
      }
    }
  }

  QueryStatus take(const NamedSegment& segment, std::vector<bool>& hidden, const StopFlag& stop) {
    hidden.assign(segment.stored->row_count(), true);
    for (std::size_t piece = 0; piece < segment.stored->piece_count(); ++piece) {
      CUVEE_TRY(check_stop(stop));
      CUVEE_ASSIGN(const Batch values, read(segment, piece));
      take_piece(values, segment.stored->rows_of(piece).begin, hidden);
    }
    return {};
  }

 private:
  struct Holder {
    std::vector<bool>* hidden;
    std::size_t row;
    Value order;
  };

  /// Reads a piece of the columns. Defaults stand in for nulls, and for a column that was added
  /// after the segment was built.
  QueryResult<Batch> read(const NamedSegment& segment, std::size_t piece) {
    const auto [begin, end] = segment.stored->rows_of(piece);
    Batch values;
    for (const std::string& name : columns_) {
      const Field* field = schema_.find(name);
      const StoredSegment::StoredField* stored = segment.stored->find(name);
      if (field == nullptr || is_array(field->type) ||
          (stored != nullptr && stored->type != field->type)) {
        return QueryError{ErrorCode::query_execution,
                          fmt::format("Segment {} has no column '{}' to settle primary keys by",
                                      segment.name, name)};
      }
      if (stored == nullptr) {
        values.add(name, Column::repeat(field->default_null_value(), end - begin));
        continue;
      }
      CUVEE_ASSIGN(Column column, segment.stored->read(*stored, piece));
      column.clear_nulls();
      values.add(name, std::move(column));
    }
    return values;
  }

  void take_piece(const Batch& values, std::size_t first_row, std::vector<bool>& hidden) {
    const std::size_t key_count = schema_.primary_key.size();
    std::vector<const Column*> keys(key_count);
    for (std::size_t index = 0; index < key_count; ++index) {
      keys[index] = &values.columns[index];
    }
    const std::vector<Type> types = values.types();
    KeyIndex& index = index_ ? *index_ : index_.emplace(std::span(types).first(key_count));
    const std::vector<GroupId> numbers = index.assign(keys);
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      Holder holder{&hidden, first_row + row,
                    config_.is_upsert ? values.columns[key_count].value(row) : Value()};
      if (numbers[row] == holders_.size()) {
        holders_.push_back(std::move(holder));
      } else if (Holder& old = holders_[numbers[row]];
                 config_.is_upsert && compare(holder.order, old.order) >= 0) {
        (*old.hidden)[old.row] = true;
        old = std::move(holder);
      } else {
        continue;
      }
      hidden[first_row + row] = columns_.size() > key_count + 1 &&
                                values.columns.back().value(row) == Value::boolean(true);
    }
  }

  const TableConfig& config_;
  const Schema& schema_;
  /// The columns of the key, and for upsert the comparison column and any delete column.
  std::vector<std::string> columns_;
  std::optional<KeyIndex> index_;
  std::vector<Holder> holders_;  ///< Indexed by the key's number in `index_`.
};

/// Refuses a segment with a primary key. Served as a plain segment, it would show the rows that its
/// keys hide.
QueryStatus check_has_no_keys(const NamedSegment& segment) {
  if (std::ranges::any_of(segment.stored->fields(), &StoredSegment::StoredField::is_key)) {
    return QueryError{
        ErrorCode::server_segment_missing,
        fmt::format("Segment {} has primary keys, and its table's config or schema cannot be read",
                    segment.name)};
  }
  return {};
}

}  // namespace

QueryResult<std::vector<std::vector<bool>>> find_hidden_rows(const QueryExecution& execution,
                                                             const StopFlag& stop) {
  const std::size_t read_count = execution.segments.size();
  const auto segment_at = [&](std::size_t index) -> const NamedSegment& {
    return index < read_count ? execution.segments[index] : execution.unasked[index - read_count];
  };
  std::vector<std::vector<bool>> hidden(read_count + execution.unasked.size());
  // The segments' positions, by table and partition.
  std::map<std::pair<std::string, std::vector<std::string>>, std::vector<std::size_t>> partitions;
  for (std::size_t index = 0; index < hidden.size(); ++index) {
    const NamedSegment& segment = segment_at(index);
    if (!segment.config || !segment.schema) {
      CUVEE_TRY(check_has_no_keys(segment));
    } else if (segment.config->hides_rows(*segment.schema, execution.options.skips_upsert)) {
      partitions[{segment.config->name, segment.partition_ids}].push_back(index);
    }
  }
  for (auto& [key, members] : partitions) {
    if (members.front() >= read_count) {
      continue;
    }
    std::ranges::sort(members, {}, [&](std::size_t index) {
      const NamedSegment& segment = segment_at(index);
      return std::tuple(segment.pushed_ms, segment.name.size(), std::string_view(segment.name));
    });
    VisibleRows holders(segment_at(members.front()));
    for (const std::size_t index : members) {
      CUVEE_TRY(holders.take(segment_at(index), hidden[index], stop));
    }
  }
  hidden.resize(read_count);
  return hidden;
}

}  // namespace cuvee::fakes
