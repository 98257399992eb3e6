#include "broker/catalog/table_records.h"

#include <algorithm>

namespace cuvee {
namespace {

template <class Model>
std::shared_ptr<const Model> value_or_empty(const Loaded<Model>& loaded) {
  return loaded.value ? loaded.value : std::make_shared<const Model>();
}

/// Whether no replica has got anywhere with it, for better or worse.
bool is_still_loading(const ResourceState& view, const std::string& segment) {
  const auto replicas = view.partitions.find(segment);
  return replicas == view.partitions.end() ||
         std::ranges::all_of(replicas->second, [](const auto& replica) {
           return replica.second == ReplicaState::offline;
         });
}

}  // namespace

bool TableRecords::is_empty() const {
  return !ideal_state.exists() && !external_view.exists() && !config.exists() &&
         !lineage.exists() && segments.empty() && segments_problem.empty();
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
                                     &schema.problem, &lineage.problem, &segments_problem}) {
    note(*problem);
  }
  note(table.config ? "" : "it has no table config");
  note(table.schema ? "" : "it has no schema");
  for (const auto& [segment, metadata] : segments) {
    if (metadata.value) {
      table.segments.emplace_hint(table.segments.end(), segment, metadata.value);
    }
    if (!metadata.problem.empty() && table.ideal_state->partitions.contains(segment)) {
      note(metadata.problem);
    }
  }
  return table;
}

NameMap<Instant> find_new_segments(const TableSnapshot& table, const TableSnapshot* before,
                                   bool saw_change, Instant now) {
  NameMap<Instant> added = before ? before->new_segments : NameMap<Instant>();
  const bool can_compare = before == nullptr || before->problem.empty();
  if (saw_change && can_compare && (!before || before->ideal_state != table.ideal_state)) {
    for (const auto& [segment, replicas] : table.ideal_state->partitions) {
      if (!before || !before->ideal_state->partitions.contains(segment)) {
        added.emplace(segment, now);
      }
    }
  }
  std::erase_if(added, [&](const auto& entry) {
    return now - entry.second >= new_segment_grace ||
           !table.ideal_state->partitions.contains(entry.first) ||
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
