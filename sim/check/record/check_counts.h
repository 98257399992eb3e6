#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace cuvee::sim {

/// Why the rows of an answer were not compared with a model. docs/invariants.md explains each.
enum class SkipReason {
  no_model,
  plan,
  system_table,
  rows_dropped,
  groups_limit,
  no_schema,
  unknown_segment,
  readings_differ,
  search_exhausted,
  violation,
};

/// The names that summaries use, in the order of the enum.
inline constexpr std::string_view skip_reason_names[] = {
    "no-model",         "plan",      "system-table",    "rows-dropped",
    "groups-limit",     "no-schema", "unknown-segment", "readings-differ",
    "search-exhausted", "violation"};
static_assert(std::size(skip_reason_names) == static_cast<std::size_t>(SkipReason::violation) + 1);

/// How far answers were checked. Each answer is a refusal, is checked by its rows, or is skipped.
struct CheckCounts {
  std::uint64_t answers = 0;
  std::uint64_t refusals = 0;  ///< Flagged answers with no rows to check.
  std::uint64_t by_wire = 0;   ///< Answers whose segments were checked, with or without a model.
  std::uint64_t by_rows = 0;
  std::array<std::uint64_t, std::size(skip_reason_names)> skipped = {};  ///< By SkipReason.

  void skip(SkipReason reason) { ++skipped.at(static_cast<std::size_t>(reason)); }

  /// The count of each reason that has come up.
  [[nodiscard]] std::map<std::string, std::uint64_t> skipped_by_name() const;
  /// A line such as "Rows not checked: 1 no-model, 2 plan.", or nothing if none was skipped.
  [[nodiscard]] std::string describe_skipped() const;
};

}  // namespace cuvee::sim
