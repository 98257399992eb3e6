#include "broker/catalog/table_records.h"

#include <algorithm>

namespace cuvee {
namespace {

template <class Model>
std::shared_ptr<const Model> value_or_empty(const Loaded<Model>& loaded) {
  return loaded.value ? loaded.value : std::make_shared<const Model>();
}

/// Whether no replica of the segment has either loaded it or failed to.
bool is_still_loading(const SegmentStates& view, const std::string& segment) {
  return std::ranges::all_of(view.replicas_of(segment), [](SegmentStates::Replica replica) {
    return replica.state == ReplicaState::offline;
  });
}

}  // namespace

bool TableRecords::is_empty() const {
  return !ideal_state.exists() && !external_view.exists() && !config.exists() && !lineage.exists();
}

TableSnapshot TableRecords::assemble(const std::string& name, const Loaded<Schema>& schema) const {
  TableSnapshot table{.name = name,
                      .config = config.value,
                      .schema = schema.value,
                      .ideal_state = value_or_empty(ideal_state),
                      .external_view = value_or_empty(external_view),
                      .lineage = value_or_empty(lineage)};
  const auto note = [&table](std::string_view problem) {
    if (table.problem.empty()) {
      table.problem = problem;
    }
  };
  for (const std::string* problem : {&ideal_state.problem, &external_view.problem, &config.problem,
                                     &schema.problem, &lineage.problem}) {
    note(*problem);
  }
  note(table.config ? "" : "it has no table config");
  note(table.schema ? "" : "it has no schema");
  return table;
}

NameMap<Instant> find_new_segments(const TableSnapshot& table, const TableSnapshot* before,
                                   bool saw_change, Instant now) {
  NameMap<Instant> added = before ? before->new_segments : NameMap<Instant>();
  const bool can_compare = before == nullptr || before->problem.empty();
  if (saw_change && can_compare && (!before || before->ideal_state != table.ideal_state)) {
    for (std::size_t position = 0; position < table.ideal_state->size(); ++position) {
      const std::string_view segment = table.ideal_state->name(position);
      if (!before || !before->ideal_state->find(segment)) {
        added.emplace(segment, now);
      }
    }
  }
  std::erase_if(added, [&](const auto& entry) {
    return now - entry.second >= new_segment_grace || !table.ideal_state->find(entry.first) ||
           !is_still_loading(*table.external_view, entry.first);
  });
  // Leaving out a segment that has replaced others would lose rows that queries already saw.
  for (const auto& [id, entry] : table.lineage->entries) {
    if (entry.state == LineageState::completed) {
      std::ranges::for_each(entry.to, [&](const std::string& segment) { added.erase(segment); });
    }
  }
  return added;
}

}  // namespace cuvee
