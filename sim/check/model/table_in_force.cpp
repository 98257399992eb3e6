#include "sim/check/model/table_in_force.h"

namespace cuvee::sim::check {

std::vector<const QueryConfig*> TableInForce::query_configs() const {
  if (logical != nullptr) {
    return {&logical->query};
  }
  std::vector<const QueryConfig*> configs;
  configs.reserve(members.size());
  for (const TableConfig* member : members) {
    configs.push_back(&member->query);
  }
  return configs;
}

std::optional<TableInForce> find_table_in_force(const AnswerCase& answer,
                                                const CurrentRecords& records) {
  const auto is_clear = [&](const std::string& cluster, std::string_view table) {
    return records.is_known(answer.broker, cluster, answer.began) &&
           !answer.history.at(cluster).tampered.contains(raw_table_name(table));
  };
  const Intent& intent = answer.intent;
  if (intent.shape != Intent::Shape::one_table || !intent.called_clusters.empty() ||
      !is_clear(answer.facts.cluster, intent.full_table())) {
    return std::nullopt;
  }
  const std::vector<Resolution> resolutions =
      resolve_table(answer.history, answer.facts, intent, {answer.began, answer.began});
  if (resolutions.size() != 1) {
    return std::nullopt;
  }
  TableInForce table{resolutions[0].logical};
  if (table.logical != nullptr && !is_clear(answer.facts.cluster, table.logical->name)) {
    return std::nullopt;
  }
  for (const SourceTable& source : resolutions[0].sources) {
    const TableMoment& moment = source.history->moments().latest();
    if (!is_clear(source.cluster, source.table) || (moment.exists && !moment.enabled)) {
      return std::nullopt;
    }
    // As in Pinot, an offline half that gives no time boundary is left out with its config.
    if (moment.exists && moment.segments.empty() && table.logical == nullptr &&
        resolutions[0].sources.size() > 1) {
      return std::nullopt;
    }
    if (moment.exists) {
      table.members.push_back(source.history->config());
    }
  }
  return table.members.empty() ? std::nullopt : std::optional(std::move(table));
}

}  // namespace cuvee::sim::check
