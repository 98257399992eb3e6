#include "sim/whatif/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cuvee::sim {
namespace {

/// From the gravest.
enum class Gravity { short_in_pinot, unreported_by_pinot, incomplete, only_in_pinot, none };

Gravity gravity_of(const Fates& fates) {
  Gravity gravity = Gravity::none;
  for (const std::size_t moment : {0, 1}) {
    const bool ours_is_whole = fates[moment].kind == AnswerKind::complete;
    const AnswerKind pinots = fates[2 + moment].kind;
    if (pinots == AnswerKind::silent) {
      return Gravity::short_in_pinot;
    }
    if (!ours_is_whole) {
      gravity = std::min(gravity, pinots == AnswerKind::complete ? Gravity::unreported_by_pinot
                                                                 : Gravity::incomplete);
    } else if (pinots != AnswerKind::complete && fates[2 + moment].is_complete_when_healthy) {
      gravity = std::min(gravity, Gravity::only_in_pinot);
    }
  }
  return gravity;
}

Gravity gravity_of_case(const Study::Case& studied) {
  return gravity_of(*std::ranges::min_element(studied.fates, {}, gravity_of));
}

std::vector<WhatIfRow> rows_of_case(const Study::Case& studied) {
  const auto is_alike = [](const Fate& one, const Fate& other) {
    return one.kind == other.kind && one.codes == other.codes;
  };
  std::vector<WhatIfRow> rows;
  for (std::size_t query = 0; query < studied.fates.size(); ++query) {
    const Fates& fates = studied.fates[query];
    auto row = std::ranges::find_if(rows, [&](const WhatIfRow& other) {
      return std::ranges::equal(fates, studied.fates[other.queries[0] - 1], is_alike);
    });
    if (row == rows.end()) {
      row = rows.insert(row, {.studied = &studied});
    }
    row->queries.push_back(query + 1);
    for (std::size_t column = 0; column < fates.size(); ++column) {
      const Fate& fate = fates[column];
      row->cells[column] = {fate.kind, fmt::to_string(fmt::join(fate.codes, " ")),
                            std::max(row->cells[column].took, fate.took)};
    }
  }
  for (WhatIfRow& row : rows) {
    row.query_text = rows.size() == 1 && row.queries.size() > 1
                         ? "all"
                         : fmt::to_string(fmt::join(row.queries, ", "));
  }
  std::ranges::sort(rows, {}, [&](const WhatIfRow& row) {
    return std::pair(gravity_of(studied.fates[row.queries[0] - 1]), row.queries[0]);
  });
  return rows;
}

}  // namespace

std::vector<WhatIfPart> lay_out(const Study& study) {
  std::vector<WhatIfPart> parts = {
      {AnswerKind::silent, "Hidden by Pinot's broker",
       "It gives no error, though rows are missing, or it has lost a ZooKeeper and would miss new "
       "ones."},
      {AnswerKind::failed, "Make an answer incomplete", "Both brokers say so."},
      {AnswerKind::flagged, "Harm only Pinot's broker", "cuvee's broker still answers in full."},
      {AnswerKind::complete, "Leave every answer complete", "Some may come later than usual."}};
  constexpr std::size_t part_of_gravity[] = {0, 0, 1, 2, 3};

  std::multimap<Gravity, const Study::Case*> cases;
  for (const Study::Case& studied : study.cases) {
    cases.emplace(gravity_of_case(studied), &studied);
  }
  for (const auto& [gravity, studied] : cases) {
    WhatIfPart& part = parts[part_of_gravity[static_cast<int>(gravity)]];
    ++part.loss_count;
    std::ranges::move(rows_of_case(*studied), std::back_inserter(part.rows));
  }
  return parts;
}

std::string summary_of(const Study& study) {
  const std::size_t queries = study.script.queries.size();
  return fmt::format("{} {} against {} single failures", queries,
                     queries == 1 ? "query" : "queries", study.cases.size());
}

}  // namespace cuvee::sim
