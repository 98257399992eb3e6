#include "sim/explore/queries/options.h"

#include <algorithm>
#include <span>

#include "broker/base/text.h"

namespace cuvee::sim {
namespace {

struct OptionValue {
  const char* name;
  const char* value;
};

constexpr OptionValue honoured_values[] = {{"trace", "true"},
                                           {"trace", "true"},
                                           {"dropResults", "true"},
                                           {"dropResults", "false"},
                                           {"useFixedReplica", "true"},
                                           {"useFixedReplica", "false"},
                                           {"clientQueryId", "report-7"},
                                           {"applicationName", "reports"},
                                           {"skipUpsert", "true"},
                                           {"maxServerResponseSizeBytes", "400"},
                                           {"maxServerResponseSizeBytes", "100000"},
                                           {"errorOnNumGroupsLimit", "true"},
                                           {"joinOverflowMode", "BREAK"},
                                           {"windowOverflowMode", "BREAK"},
                                           {"team", "finance"}};

/// With each of these values, Pinot would trade rows for speed or take another path.
constexpr OptionValue harmless_values[] = {{"skipUnavailableServers", "true"},
                                           {"accurateGroupByWithoutOrderBy", "false"},
                                           {"groupTrimThreshold", "2"},
                                           {"minBrokerGroupTrimSize", "1"},
                                           {"minSegmentGroupTrimSize", "1"},
                                           {"minServerGroupTrimSize", "1"},
                                           {"mseMinGroupTrimSize", "1"},
                                           {"numGroupsWarningLimit", "1"},
                                           {"serverReturnFinalResult", "true"},
                                           {"serverReturnFinalResultKeyUnpartitioned", "true"},
                                           {"numReplicaGroupsToQuery", "2"},
                                           {"orderedPreferredPools", "1"},
                                           {"routingOptions", "FORCE_HLC"},
                                           {"allowReverseOrder", "true"},
                                           {"AndScanReordering", "true"},
                                           {"chunkSizeExtractFinalResult", "1"},
                                           {"collectGCStats", "true"},
                                           {"inPredicateLookupAlgorithm", "SCAN"},
                                           {"inPredicatePreSorted", "false"},
                                           {"isSecondaryWorkload", "true"},
                                           {"maxExecutionThreads", "1"},
                                           {"maxInitialResultHolderCapacity", "1"},
                                           {"minInitialIndexedTableCapacity", "1"},
                                           {"numThreadsExtractFinalResult", "1"},
                                           {"optimizeMaxInitialResultHolderCapacity", "true"},
                                           {"queryHash", "abc"},
                                           {"regexDictSizeThreshold", "1"},
                                           {"scanStarTreeNodes", "true"},
                                           {"skipIndexes", "region=inverted"},
                                           {"skipUpsertView", "true"},
                                           {"sortAggregateLimitThreshold", "1"},
                                           {"sortAggregateSingleThreadedNumSegmentsThreshold", "1"},
                                           {"upsertViewFreshnessMs", "1"},
                                           {"useScanReorderOpt", "true"},
                                           {"useStarTree", "false"},
                                           {"workloadName", "batch"},
                                           {"extraPassiveTimeoutMs", "1000"},
                                           {"inferInvalidSegmentPartition", "true"},
                                           {"inferPartitionHint", "true"},
                                           {"inferRealtimeSegmentPartition", "true"},
                                           {"maxStreamingPendingBlocks", "1"},
                                           {"mseMaxInitialResultHolderCapacity", "1"},
                                           {"runInBroker", "true"},
                                           {"skipPlannerRules", "FilterIntoJoin"},
                                           {"sortExchangeCopyThreshold", "1"},
                                           {"stageParallelism", "2"},
                                           {"traceRuleProductions", "true"},
                                           {"useBrokerPruning", "true"},
                                           {"useLeafServerForIntermediateStage", "true"},
                                           {"useLiteMode", "true"},
                                           {"usePhysicalOptimizer", "true"},
                                           {"usePlannerRules", "JoinToEnrichedJoin"},
                                           {"useSpools", "true"},
                                           {"explainAskingServers", "true"},
                                           {"explainPlanVerbose", "true"},
                                           {"excludeVirtualColumns", "true"},
                                           {"useMSEToFillEmptyResponseSchema", "true"},
                                           {"cursorNumRows", "1"}};

constexpr OptionValue refused_values[] = {
    {"getCursor", "true"}, {"enableMultiClusterRouting", "yes"}, {"timeoutMs", "0"}};
constexpr OptionValue refused_in_stages[] = {{"multiStageLeafLimit", "1"},
                                             {"liteModeLeafStageLimit", "1"},
                                             {"liteModeLeafStageFanOutAdjustedLimit", "1"}};

bool mentions_option(const QueryStep& query, std::string_view name) {
  return to_lower(query.sql).find(to_lower(name)) != std::string::npos ||
         std::ranges::any_of(query.options, [&](const auto& option) {
           return equals_ignoring_case(option.first, name);
         });
}

/// Says whether the option was not set before.
bool add_option(QueryStep& query, const OptionValue& option, Dice& dice) {
  if (mentions_option(query, option.name)) {
    return false;
  }
  query.options[dice.percent(15) ? to_lower(option.name) : option.name] = option.value;
  return true;
}

}  // namespace

void draw_further_options(QueryStep& query, bool has_keyed_tables, Dice& dice) {
  if (has_keyed_tables && dice.percent(8)) {
    add_option(query, {"skipUpsert", "true"}, dice);
  }
  if (!dice.percent(10)) {
    return;
  }
  const bool is_multi_stage = mentions_option(query, "useMultistageEngine");
  const int roll = dice.between(0, 99);
  if (roll < 45) {
    const OptionValue& option = dice.pick(honoured_values);
    add_option(query, option, dice);
    if (std::string_view(option.name) == "errorOnNumGroupsLimit" && is_multi_stage) {
      add_option(query, {"numGroupsLimit", "2"}, dice);
    }
  } else if (roll < 92) {
    for (int count = dice.one_of({2, 6, 20}); count > 0; --count) {
      add_option(query, dice.pick(harmless_values), dice);
    }
  } else if (add_option(query, dice.pick(is_multi_stage ? refused_in_stages : refused_values),
                        dice)) {
    query.model.clear();
  }
}

}  // namespace cuvee::sim
