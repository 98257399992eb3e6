#include "sim/check/search/search.h"

#include <algorithm>
#include <utility>

#include "sim/check/model/comparison.h"
#include "sim/check/search/plan_answer.h"
#include "sim/check/search/shared_tables.h"

namespace cuvee::sim::check {
namespace {

constexpr std::size_t steps_for_a_model = 400;

/// Explains each reading of a query, and runs the model over the tables that this gives.
struct AnswerSearch {
  const AnswerCase& answer;
  std::span<const Reading> readings;
  Search search;
  std::vector<const ModelTable*> tables = {};  ///< Those of the readings explained so far.
  std::optional<SkipReason> skipped = {};

  bool try_next_reading() {
    if (tables.size() == readings.size()) {
      return try_model();
    }
    return explain_table(answer, readings[tables.size()], search, [&](const ModelTable* table) {
      tables.push_back(table);
      const bool is_explained = try_next_reading();
      tables.pop_back();
      return is_explained;
    });
  }

  [[nodiscard]] std::optional<SkipReason> reason_to_skip() const {
    if (answer.model.empty()) {
      return SkipReason::no_model;
    }
    if (answer.intent.drops_rows) {
      return SkipReason::rows_dropped;
    }
    if (answer.response.statistics.groups_limit_reached) {
      return SkipReason::groups_limit;
    }
    if (std::ranges::count(tables, nullptr) > 0) {
      return SkipReason::unknown_segment;
    }
    if (std::ranges::count(tables, nullptr, &ModelTable::schema) > 0) {
      return SkipReason::no_schema;
    }
    return std::nullopt;
  }

  bool try_model() {
    skipped = reason_to_skip();
    if (skipped) {
      return true;
    }
    const std::optional<std::vector<ModelTable>> shared =
        share_tables(readings, tables, answer.model.find("$hostName") != std::string::npos);
    if (!shared) {
      skipped = SkipReason::readings_differ;
      return true;
    }
    std::vector<const ModelTable*> shown;
    for (const ModelTable& table : *shared) {
      shown.push_back(&table);
    }
    return try_rows(shown);
  }

  bool try_rows(std::span<const ModelTable* const> shown) {
    search.budget.spend(steps_for_a_model);
    static const Batch no_rows;
    auto difference = compare_with_model(search.reference, shown, answer.model,
                                         answer.response.rows ? *answer.response.rows : no_rows,
                                         answer.facts.zone);
    if (!difference) {
      return search.note({Finding::Phase::model, Invariant::bad_model,
                          "SQLite refuses the model: " + difference.error().message});
    }
    return difference->empty() ||
           search.note({Finding::Phase::rows, answer.invariant(),
                        answer.is_flagged ? "its rows are wrong for the replies that it counts"
                                          : "it is not flagged, but its rows are wrong",
                        *std::move(difference)});
  }
};

}  // namespace

bool Search::note(Finding found) {
  if (!finding || found.phase > finding->phase) {
    finding = std::move(found);
  }
  return false;
}

std::optional<Finding> check_content(const AnswerCase& answer, const QueryClaims& claims,
                                     Reference& reference, CheckCounts& counts) {
  if (answer.is_flagged && !answer.response.rows) {
    ++counts.refusals;
    return std::nullopt;
  }
  const Result<std::vector<Reading>, Finding> readings = verify_claims(answer, claims);
  if (!readings) {
    counts.skip(SkipReason::violation);
    return readings.error();
  }
  // Beside system tables, the only other query that has rows is a multi-stage EXPLAIN.
  if (answer.intent.shape == Intent::Shape::plan || answer.intent.shape == Intent::Shape::other) {
    const bool is_text = answer.response.rows && answer.response.rows->find("RULE_TIMINGS");
    const std::optional<std::string> fault =
        answer.intent.shape == Intent::Shape::plan ? check_plan(answer, *readings)
        : is_text ? check_multi_stage_plan(answer, claims.leaves.size())
                  : std::nullopt;
    counts.skip(fault ? SkipReason::violation : SkipReason::plan);
    return fault ? std::optional(Finding{.invariant = answer.invariant(), .summary = *fault})
                 : std::nullopt;
  }
  AnswerSearch explanation{answer, *readings, {reference}};
  if (explanation.try_next_reading()) {
    ++counts.by_wire;
    if (explanation.skipped) {
      counts.skip(*explanation.skipped);
    } else {
      ++counts.by_rows;
    }
    return std::nullopt;
  }
  if (explanation.search.budget.is_spent()) {
    counts.skip(SkipReason::search_exhausted);
    return std::nullopt;
  }
  CUVEE_ASSERT(explanation.search.finding.has_value(), "each explanation that fails says why");
  counts.skip(SkipReason::violation);
  return explanation.search.finding;
}

}  // namespace cuvee::sim::check
