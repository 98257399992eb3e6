#include "sim/check/wanted.h"

namespace cuvee::sim::check {

std::vector<WantedTable> find_wanted(const History& history, const BrokerFacts& broker,
                                     const Intent& intent, Instant moment) {
  std::vector<Intent> leaves;
  if (intent.shape == Intent::Shape::one_table) {
    leaves.push_back(intent);
  } else if (intent.shape == Intent::Shape::stages) {
    for (const std::string& table : intent.tables) {
      leaves.push_back(intent.on_table(table));
    }
  }
  std::vector<WantedTable> wanted;
  for (const Intent& leaf : leaves) {
    const std::vector<Reading> readings = find_readings(history, broker, leaf, {moment, moment});
    for (const Source& source : readings.empty() ? std::vector<Source>() : readings[0].sources) {
      WantedTable& table = wanted.emplace_back(WantedTable{source.cluster, source.table});
      const TableMoment& then = source.history->moments().during(moment, moment).back().value;
      for (const auto& [segment, standing] : then.segments) {
        if (then.exists && standing.counts) {
          table.segments.push_back(segment);
        }
      }
    }
  }
  return wanted;
}

}  // namespace cuvee::sim::check
