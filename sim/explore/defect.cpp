#include "sim/explore/defect.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "broker/helix/table_name.h"
#include "sim/federation/loading.h"
#include "sim/format/writer.h"

namespace cuvee::sim {

std::optional<Defect> defect_of(const Outcome& outcome) {
  if (outcome.mistake) {
    return Defect{"bad-file", outcome.mistake->message};
  }
  if (outcome.findings.empty()) {
    return std::nullopt;
  }
  const RunFinding& first = outcome.findings.front();
  return Defect{first.invariant.empty() ? "step" : first.invariant,
                first.problems.empty() ? "" : first.problems.front().summary};
}

std::optional<Defect> check_repeatable(const Scenario& scenario, const Outcome& first) {
  const Read<Scenario> read = read_scenario(write_scenario(scenario), scenario.file);
  if (!read) {
    return Defect{"bad-file", read.error().message};
  }
  if (run_scenario(*read).digest != first.digest) {
    return Defect{"determinism", "a second run, from the written file, gave another trace"};
  }
  return std::nullopt;
}

std::string signature_of(const Defect& defect, const Scenario& scenario) {
  std::set<std::string> names;
  for (const ClusterSpec& cluster : scenario.clusters) {
    names.insert(cluster.name);
    for (const TableSpec& table : cluster.tables) {
      names.emplace(raw_table_name(table.name));
    }
  }
  for (const LogicalTableSpec& table : scenario.logical_tables) {
    names.insert(table.name);
  }
  std::string signature = defect.kind;
  for (std::string word : split(defect.summary, ' ')) {
    word.erase(word.find_last_not_of(",.:;") + 1);
    if (std::ranges::all_of(word, absl::ascii_islower) && !names.contains(word)) {
      // "1 row" and "2 rows" are the same defect.
      signature += " " + word.substr(0, word.find_last_not_of('s') + 1);
    }
  }
  return signature;
}

bool stands_for(const Defect& smaller, const Defect& original, const Scenario& scenario) {
  return smaller.kind == original.kind &&
         (smaller.kind != name_of(Invariant::flagged_for_a_reason) ||
          signature_of(smaller, scenario) == signature_of(original, scenario));
}

}  // namespace cuvee::sim
