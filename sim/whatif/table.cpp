#include "sim/whatif/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cuvee::sim {
namespace {

/// The parts of the table, from the most severe.
enum class Severity { short_in_pinot, unreported_by_pinot, incomplete, only_in_pinot, none };

Severity severity_of(const QueryOutcomes& outcomes) {
  Severity severity = Severity::none;
  for (const std::size_t moment : {0, 1}) {
    const bool ours_is_whole = outcomes[moment].kind == AnswerKind::complete;
    const AnswerKind pinots = outcomes[2 + moment].kind;
    if (pinots == AnswerKind::silent) {
      return Severity::short_in_pinot;
    }
    if (!ours_is_whole) {
      severity = std::min(severity, pinots == AnswerKind::complete ? Severity::unreported_by_pinot
                                                                   : Severity::incomplete);
    } else if (pinots != AnswerKind::complete && outcomes[2 + moment].is_complete_when_healthy) {
      severity = std::min(severity, Severity::only_in_pinot);
    }
  }
  return severity;
}

Severity gravity_of_case(const Study::Case& studied) {
  return severity_of(*std::ranges::min_element(studied.outcomes, {}, severity_of));
}

std::vector<WhatIfRow> rows_of_case(const Study::Case& studied) {
  const auto is_alike = [](const QueryOutcome& one, const QueryOutcome& other) {
    return one.kind == other.kind && one.codes == other.codes;
  };
  std::vector<WhatIfRow> rows;
  for (std::size_t query = 0; query < studied.outcomes.size(); ++query) {
    const QueryOutcomes& outcomes = studied.outcomes[query];
    auto row = std::ranges::find_if(rows, [&](const WhatIfRow& other) {
      return std::ranges::equal(outcomes, studied.outcomes[other.queries[0] - 1], is_alike);
    });
    if (row == rows.end()) {
      row = rows.insert(row, {.studied = &studied});
    }
    row->queries.push_back(query + 1);
    for (std::size_t column = 0; column < outcomes.size(); ++column) {
      const QueryOutcome& outcome = outcomes[column];
      row->cells[column] = {outcome.kind, fmt::to_string(fmt::join(outcome.codes, " ")),
                            std::max(row->cells[column].took, outcome.took)};
    }
  }
  for (WhatIfRow& row : rows) {
    row.query_text = rows.size() == 1 && row.queries.size() > 1
                         ? "all"
                         : fmt::to_string(fmt::join(row.queries, ", "));
  }
  std::ranges::sort(rows, {}, [&](const WhatIfRow& row) {
    return std::pair(severity_of(studied.outcomes[row.queries[0] - 1]), row.queries[0]);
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

  std::multimap<Severity, const Study::Case*> cases;
  for (const Study::Case& studied : study.cases) {
    cases.emplace(gravity_of_case(studied), &studied);
  }
  for (const auto& [severity, studied] : cases) {
    WhatIfPart& part = parts[part_of_gravity[static_cast<int>(severity)]];
    ++part.outage_count;
    std::ranges::move(rows_of_case(*studied), std::back_inserter(part.rows));
  }
  return parts;
}

std::string summary_of(const Study& study) {
  const std::size_t queries = study.experiment.queries.size();
  return fmt::format("{} {} against {} single failures", queries,
                     queries == 1 ? "query" : "queries", study.cases.size());
}

}  // namespace cuvee::sim
