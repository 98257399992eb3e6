#include "broker/sql/options.h"

#include "broker/protocol/text.h"

namespace cuvee {

std::string canonical_option_name(std::string_view name) {
  // Those that cuvee reads, and those that Pinot's servers read.
  static constexpr std::string_view known[] = {
      "accurateGroupByWithoutOrderBy",
      "applicationName",
      "clientQueryId",
      "database",
      "dropResults",
      "enableMultiClusterRouting",
      "enableNullHandling",
      "errorOnNumGroupsLimit",
      "explainPlanVerbose",
      "groupTrimThreshold",
      "ignoreMissingSegments",
      "joinOverflowMode",
      "maxExecutionThreads",
      "maxQueryResponseSizeBytes",
      "maxRowsInJoin",
      "maxRowsInWindow",
      "maxServerResponseSizeBytes",
      "minBrokerGroupTrimSize",
      "minSegmentGroupTrimSize",
      "minServerGroupTrimSize",
      "numGroupsLimit",
      "numGroupsWarningLimit",
      "numReplicaGroupsToQuery",
      "optimize_skip_unused_shards",
      "serverReturnFinalResult",
      "serverReturnFinalResultKeyUnpartitioned",
      "skipIndexes",
      "skipUnavailableServers",
      "skipUpsert",
      "skipUpsertView",
      "skip_unavailable_shards",
      "timeoutMs",
      "useFixedReplica",
      "useMultistageEngine",
      "useStarTree",
      "windowOverflowMode",
      "workloadName",
  };
  for (const std::string_view spelling : known) {
    if (equals_ignoring_case(name, spelling)) {
      return std::string(spelling);
    }
  }
  return std::string(name);
}

}  // namespace cuvee
