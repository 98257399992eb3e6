#include "broker/sql/options.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "broker/base/text.h"
#include "broker/sql/honoured_options.h"

namespace cuvee {
namespace {

// docs/settings.md says what each of Pinot's options does here.

/// Pinot's other options, which have no effect on answers or are refused. Servers read them in this
/// spelling alone.
constexpr auto other_options =
    std::to_array<std::string_view>({"accurateGroupByWithoutOrderBy",
                                     "allowReverseOrder",
                                     "AndScanReordering",
                                     "chunkSizeExtractFinalResult",
                                     "collectGCStats",
                                     "cursorNumRows",
                                     "excludeVirtualColumns",
                                     "explainAskingServers",
                                     "explainPlanVerbose",
                                     "extraPassiveTimeoutMs",
                                     "getCursor",
                                     "groupTrimThreshold",
                                     "ignoreMissingSegments",
                                     "inferInvalidSegmentPartition",
                                     "inferPartitionHint",
                                     "inferRealtimeSegmentPartition",
                                     "inPredicateLookupAlgorithm",
                                     "inPredicatePreSorted",
                                     "isSecondaryWorkload",
                                     "joinOverflowMode",
                                     "liteModeLeafStageFanOutAdjustedLimit",
                                     "liteModeLeafStageLimit",
                                     "maxExecutionThreads",
                                     "maxInitialResultHolderCapacity",
                                     "maxStreamingPendingBlocks",
                                     "minBrokerGroupTrimSize",
                                     "minInitialIndexedTableCapacity",
                                     "minSegmentGroupTrimSize",
                                     "minServerGroupTrimSize",
                                     "mseMaxInitialResultHolderCapacity",
                                     "mseMinGroupTrimSize",
                                     "multiStageLeafLimit",
                                     "numGroupsWarningLimit",
                                     "numReplicaGroupsToQuery",
                                     "numThreadsExtractFinalResult",
                                     "optimizeMaxInitialResultHolderCapacity",
                                     "orderedPreferredPools",
                                     "queryHash",
                                     "regexDictSizeThreshold",
                                     "routingOptions",
                                     "runInBroker",
                                     "sampler",
                                     "scanStarTreeNodes",
                                     "serverReturnFinalResult",
                                     "serverReturnFinalResultKeyUnpartitioned",
                                     "skipIndexes",
                                     "skipPlannerRules",
                                     "skipUnavailableServers",
                                     "skipUpsertView",
                                     "sortAggregateLimitThreshold",
                                     "sortAggregateSingleThreadedNumSegmentsThreshold",
                                     "sortExchangeCopyThreshold",
                                     "stageParallelism",
                                     "traceRuleProductions",
                                     "upsertViewFreshnessMs",
                                     "useBrokerPruning",
                                     "useLeafServerForIntermediateStage",
                                     "useLiteMode",
                                     "useMSEToFillEmptyResponseSchema",
                                     "usePhysicalOptimizer",
                                     "usePlannerRules",
                                     "useScanReorderOpt",
                                     "useSpools",
                                     "useStarTree",
                                     "windowOverflowMode",
                                     "workloadName"});

std::string lower_letters_and_digits(std::string_view name) {
  std::string kept = to_lower(name);
  std::erase_if(kept, [](char character) { return !absl::ascii_isalnum(character); });
  return kept;
}

/// The fewest insertions, deletions, substitutions and swaps of neighbours between two names.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector distance(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& least = distance[row][column];
      if (row == 0 || column == 0) {
        least = row + column;
        continue;
      }
      least = std::min({distance[row - 1][column] + 1, distance[row][column - 1] + 1,
                        distance[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1)});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] &&
          from[row - 2] == to[column - 1]) {
        least = std::min(least, distance[row - 2][column - 2] + 1);
      }
    }
  }
  return distance[from.size()][to.size()];
}

std::optional<std::string_view> known_spelling(std::string_view name) {
  using Names = std::span<const std::string_view>;
  for (const Names options : {Names(honoured_options), Names(other_options)}) {
    for (const std::string_view known : options) {
      if (known.size() == name.size() && equals_ignoring_case(name, known)) {
        return known;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string canonical_option_name(std::string_view name) {
  return std::string(known_spelling(name).value_or(name));
}

bool resembles(std::string_view written, std::string_view name) {
  const std::string from = lower_letters_and_digits(written);
  const std::string to = lower_letters_and_digits(name);
  const std::size_t slips_max = to.size() < 6 ? 0 : (to.size() < 9 ? 1 : (to.size() < 18 ? 2 : 3));
  return std::max(from.size(), to.size()) - std::min(from.size(), to.size()) <= slips_max &&
         edit_distance(from, to) <= slips_max;
}

std::optional<std::string_view> intended_option(std::string_view name, std::string_view value) {
  if (known_spelling(name)) {
    return std::nullopt;
  }
  for (const std::string_view known : honoured_options) {
    if (resembles(name, known)) {
      return known;
    }
  }
  // People also misremember the words around a switch's subject, as in useMultiClusterRouting.
  static constexpr std::pair<std::string_view, std::string_view> switches[] = {
      {"multicluster", "enableMultiClusterRouting"},
      {"nullhandling", "enableNullHandling"},
      {"multistage", "useMultistageEngine"}};
  for (const auto& [subject, option] : switches) {
    if (equals_ignoring_case(value, "true") &&
        lower_letters_and_digits(name).find(subject) != std::string::npos) {
      return option;
    }
  }
  return std::nullopt;
}

}  // namespace cuvee
