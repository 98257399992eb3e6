#include "broker/protocol/partition_ids.h"

#include "broker/protocol/json.h"
#include "broker/protocol/json_fields.h"

namespace cuvee {

std::vector<std::string> partition_ids(std::string_view partition_metadata) {
  std::vector<std::string> ids;
  if (partition_metadata.empty()) {
    return ids;
  }
  if (const Result<Json> json = parse_json(partition_metadata)) {
    for (const auto& [column, facts] : JsonFields(*json).at("columnPartitionMap").items()) {
      for (const Json& number : JsonFields(facts).at("partitions")) {
        ids.push_back(column + "_" + dump_json(number));
      }
    }
  }
  return ids;
}

}  // namespace cuvee
