#include "broker/routing/pruning.h"

#include <algorithm>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include "broker/base/containers.h"
#include "broker/base/json_fields.h"
#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/routing/possible_values.h"

namespace cuvee {

struct SegmentIndex {
  /// A column of the table's schema, and how some segments are partitioned by it.
  using Partitioning = std::pair<const Field*, PartitionFunction>;
  struct Partitions {
    std::size_t partitioning = 0;
    const std::vector<std::int64_t>* numbers = nullptr;  ///< Points into the table's snapshot.
  };
  struct Entry {
    NumberRange times;
    std::span<const Partitions> partitions;  ///< Points into `partition_lists`.
    /// A routed segment is found by its unit's position in TableRoutes::units and its own position
    /// in that unit. A segment without a unit has its position in `unavailable`.
    std::optional<std::uint32_t> unit;
    std::uint32_t position = 0;
    /// The latest end among this entry and all before it.
    std::int64_t reach = 0;
  };

  const Field* time_field = nullptr;
  DateTimeFormat time_format;
  std::vector<Partitioning> partitionings;
  std::deque<std::vector<Partitions>> partition_lists;
  std::size_t segment_count = 0;
  std::vector<Entry> timed;  ///< Sorted by their first time.
  std::vector<Entry> untimed;
};

namespace {

bool asks_for_time_pruning(const TableConfig& config) {
  return std::ranges::any_of(JsonFields(config.json).texts("routing.segmentPrunerTypes"),
                             [](const auto& type) { return equals_ignoring_case(type, "time"); });
}

class IndexBuilder {
 public:
  explicit IndexBuilder(const TableSnapshot& table) : table_(table) {
    const Field* field = table.schema->find(table.config->time_column);
    if (field == nullptr || !asks_for_time_pruning(*table.config)) {
      return;
    }
    const Result<DateTimeFormat> format =
        DateTimeFormat::parse(field->type == Type::timestamp ? "TIMESTAMP" : field->format);
    if (format && format->keeps_order() &&
        (storage_of(field->type) == Storage::integer ||
         (field->type == Type::string && format->is_pattern()))) {
      index_->time_field = field;
      index_->time_format = *format;
    }
  }

  void add(const std::string& segment, std::optional<std::uint32_t> unit, std::size_t position) {
    SegmentIndex::Entry entry{.unit = unit, .position = static_cast<std::uint32_t>(position)};
    const SegmentSummary& summary = table_.summary_of(segment);
    // A segment that is said to be empty costs nothing to read, and may not be empty.
    if (!summary.is_committed || summary.rows == 0) {
      index_->untimed.push_back(entry);
      return;
    }
    if (summary.partitions) {
      entry.partitions = usable(*summary.partitions);
    }
    if (index_->time_field != nullptr && summary.start_time_ms && summary.end_time_ms) {
      entry.times = {*summary.start_time_ms, *summary.end_time_ms};
      index_->timed.push_back(entry);
    } else {
      index_->untimed.push_back(entry);
    }
  }

  std::shared_ptr<const SegmentIndex> finish(std::size_t segment_count) && {
    index_->segment_count = segment_count;
    distrust_early_times();
    index_->timed.shrink_to_fit();
    index_->untimed.shrink_to_fit();
    std::ranges::sort(index_->timed, {}, [](const auto& entry) { return entry.times.first; });
    std::int64_t reach = INT64_MIN;
    for (SegmentIndex::Entry& entry : index_->timed) {
      entry.reach = reach = std::max(reach, entry.times.last);
    }
    return index_->timed.empty() && index_->partitionings.empty() ? nullptr : std::move(index_);
  }

 private:
  /// Pinot takes no segment from before 1971. Beside later ones, such a range is a time that was
  /// written in the wrong unit.
  void distrust_early_times() {
    const auto is_late = [](const auto& entry) { return entry.times.last >= pinot_time_ms_min; };
    const auto early = std::ranges::partition(index_->timed, is_late);
    if (early.begin() == index_->timed.begin()) {
      return;
    }
    for (SegmentIndex::Entry& entry : early) {
      entry.times = {};
      index_->untimed.push_back(entry);
    }
    index_->timed.erase(early.begin(), early.end());
  }

  std::span<const SegmentIndex::Partitions> usable(const std::vector<ColumnPartitions>& columns) {
    const auto [known, is_new] = usable_.try_emplace(&columns);
    if (is_new) {
      std::vector<SegmentIndex::Partitions>& list = index_->partition_lists.emplace_back();
      for (const ColumnPartitions& held : columns) {
        if (const std::optional<std::size_t> partitioning = partitioning_of(held)) {
          list.push_back({*partitioning, &held.numbers});
        }
      }
      known->second = list;
    }
    return known->second;
  }

  /// The position of this partitioning in `partitionings`, or nothing if it cannot be used to
  /// prune.
  std::optional<std::size_t> partitioning_of(const ColumnPartitions& held) {
    const auto [known, is_new] = fields_.try_emplace(held.column);
    const Field* field = known->second = is_new ? table_.schema->find(held.column) : known->second;
    const auto function = PartitionFunction::named(held.function, held.partition_count);
    // Values of the other types can be equal and yet be written, and so hashed, differently.
    if (field == nullptr || !function || !held.function_config.empty() ||
        (!is_whole_type(field->type) && field->type != Type::string)) {
      return std::nullopt;
    }
    const SegmentIndex::Partitioning partitioning{field, *function};
    auto& partitionings = index_->partitionings;
    const std::size_t position =
        std::ranges::find(partitionings, partitioning) - partitionings.begin();
    if (position == partitionings.size()) {
      partitionings.push_back(partitioning);
    }
    return position;
  }

  const TableSnapshot& table_;
  /// The lists of partitions looked at so far. Segments share them.
  std::map<const std::vector<ColumnPartitions>*, std::span<const SegmentIndex::Partitions>> usable_;
  NameMap<const Field*> fields_;  ///< The columns looked up so far.
  std::shared_ptr<SegmentIndex> index_ = std::make_shared<SegmentIndex>();
};

using Entries = std::vector<const SegmentIndex::Entry*>;

/// The segments that may match, in the order of the routes. Gives nothing if the filter is on no
/// indexed column.
std::optional<Entries> find_candidates(const SegmentIndex& index, const Expression& filter) {
  const std::optional<NumberRanges> times =
      index.timed.empty() ? std::nullopt
                          : possible_times(filter, *index.time_field, index.time_format);
  const auto partitions = transformed(index.partitionings, [&](const auto& partitioning) {
    return possible_partitions(filter, *partitioning.first, partitioning.second);
  });
  if (!times && std::ranges::none_of(partitions, [](const auto& own) { return own.has_value(); })) {
    return std::nullopt;
  }
  const auto may_hold = [&](const SegmentIndex::Partitions& held) {
    const std::optional<NumberRanges>& wanted = partitions[held.partitioning];
    return !wanted || std::ranges::any_of(*held.numbers, [&](std::int64_t number) {
      return overlaps(*wanted, {number, number});
    });
  };
  Entries found;
  const auto consider = [&](const SegmentIndex::Entry& entry) {
    if ((!times || overlaps(*times, entry.times)) &&
        std::ranges::all_of(entry.partitions, may_hold)) {
      found.push_back(&entry);
    }
  };
  std::ranges::for_each(index.untimed, consider);
  const NumberRange span = times && !times->empty()
                               ? NumberRange{times->front().first, times->back().last}
                               : NumberRange();
  for (auto entry =
           std::ranges::lower_bound(index.timed, span.first, {}, &SegmentIndex::Entry::reach);
       entry != index.timed.end() && entry->times.first <= span.last; ++entry) {
    consider(*entry);
  }
  std::ranges::sort(found, {},
                    [](const auto* entry) { return std::pair(entry->unit, entry->position); });
  return found;
}

}  // namespace

std::shared_ptr<const SegmentIndex> index_segments(const TableRoutes& routes) {
  const TableSnapshot& table = *routes.table;
  if (!table.config || !table.schema || !table.summaries) {
    return nullptr;
  }
  IndexBuilder builder(table);
  for (std::uint32_t unit = 0; unit < routes.units.size(); ++unit) {
    const RouteUnit& own = routes.units[unit];
    for (std::size_t position = 0; position < own.segments.size(); ++position) {
      builder.add(own.segments[position], unit, position);
    }
    for (const std::string& segment : own.optional_segments) {
      builder.add(segment, unit, 0);
    }
  }
  for (std::size_t position = 0; position < routes.unavailable.size(); ++position) {
    builder.add(routes.unavailable[position], std::nullopt, position);
  }
  return std::move(builder).finish(count_segments(routes));
}

PrunedRoutes prune(const TableRoutesPtr& routes, const std::optional<Expression>& filter) {
  const std::optional<Entries> candidates =
      routes->index && filter ? find_candidates(*routes->index, *filter) : std::nullopt;
  if (!candidates) {
    return {routes};
  }
  auto kept = std::make_shared<TableRoutes>(TableRoutes{.table = routes->table,
                                                        .policy = routes->policy,
                                                        .servers = routes->servers,
                                                        .instances = routes->instances});
  const bool is_upsert = routes->table->config->is_upsert;
  std::optional<std::uint32_t> last_unit;
  for (const SegmentIndex::Entry* entry : *candidates) {
    if (!entry->unit) {
      kept->unavailable.push_back(routes->unavailable[entry->position]);
      continue;
    }
    const RouteUnit& unit = routes->units[*entry->unit];
    if (std::exchange(last_unit, entry->unit) != entry->unit) {
      kept->units.push_back(is_upsert ? unit : RouteUnit{.servers = unit.servers});
    }
    if (!is_upsert) {
      kept->units.back().segments.push_back(unit.segments[entry->position]);
    }
  }
  // A segment that cannot match may still replace rows of one that can.
  if (is_upsert && !kept->units.empty()) {
    kept->unavailable = routes->unavailable;
  }
  const std::size_t segments_pruned = routes->index->segment_count - count_segments(*kept);
  if (segments_pruned > 0) {
    CUVEE_PROBE("route.segments_pruned");
  }
  return {std::move(kept), segments_pruned};
}

}  // namespace cuvee
