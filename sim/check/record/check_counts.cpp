#include "sim/check/record/check_counts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace cuvee::sim {

std::map<std::string, std::uint64_t> CheckCounts::skipped_by_name() const {
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t reason = 0; reason < skipped.size(); ++reason) {
    if (skipped[reason] > 0) {
      counts.emplace(skip_reason_names[reason], skipped[reason]);
    }
  }
  return counts;
}

std::string CheckCounts::describe_skipped() const {
  std::vector<std::string> reasons;
  for (const auto& [name, count] : skipped_by_name()) {
    reasons.push_back(fmt::format("{} {}", count, name));
  }
  return reasons.empty() ? "" : fmt::format("Rows not checked: {}.\n", fmt::join(reasons, ", "));
}

}  // namespace cuvee::sim
