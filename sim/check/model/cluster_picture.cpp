#include "sim/check/model/cluster_picture.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/data/schema.h"

namespace cuvee::sim::check {
namespace {

constexpr std::size_t pictured_segments_max = 200;

}  // namespace

Result<std::vector<PicturedServer>> ClusterPicture::servers() const {
  std::vector<PicturedServer> servers;
  for (const std::string& id : records.children(cluster, "CONFIGS/PARTICIPANT")) {
    if (instance_type_of(id) != InstanceType::server) {
      continue;
    }
    CUVEE_ASSIGN(InstanceConfig config,
                 records.read<InstanceConfig>(cluster, "CONFIGS/PARTICIPANT/" + id));
    CUVEE_ASSIGN(const LiveInstance live,
                 records.read<LiveInstance>(cluster, "LIVEINSTANCES/" + id, LiveInstance()));
    const bool is_active = !live.id.empty() && config.enabled && !config.queries_disabled &&
                           !config.shutdown_in_progress;
    servers.push_back({std::move(config), is_active});
  }
  std::ranges::sort(servers, {}, [](const PicturedServer& server) {
    return std::pair(server.config.host_name(), server.config.id);
  });
  return servers;
}

std::vector<std::string> ClusterPicture::table_names() const {
  std::vector<std::string> names = records.children(cluster, "IDEALSTATES");
  std::erase_if(names, [](const std::string& name) { return !table_type_of(name); });
  return names;
}

Result<PicturedTable> ClusterPicture::table(const std::string& name) const {
  PicturedTable table;
  CUVEE_ASSIGN(table.config,
               records.read<TableConfig>(cluster, "PROPERTYSTORE/CONFIGS/TABLE/" + name));
  CUVEE_ASSIGN(const SchemaRecord schema,
               records.read<SchemaRecord>(
                   cluster, fmt::format("PROPERTYSTORE/SCHEMAS/{}", raw_table_name(name))));
  CUVEE_TRY(parse_schema(schema.json));
  CUVEE_ASSIGN(table.ideal_state, records.read<ResourceState>(cluster, "IDEALSTATES/" + name));
  CUVEE_ASSIGN(table.external_view,
               records.read<ResourceState>(cluster, "EXTERNALVIEW/" + name, ResourceState()));
  CUVEE_ASSIGN(const Lineage lineage,
               records.read<Lineage>(cluster, "PROPERTYSTORE/SEGMENT_LINEAGE/" + name, Lineage()));
  if (table.ideal_state.partitions.size() > pictured_segments_max) {
    return invalid("the table is too large");
  }
  for (const auto& [segment, replicas] : table.ideal_state.partitions) {
    CUVEE_ASSIGN(table.metadata[segment],
                 records.read<SegmentMetadata>(
                     cluster, fmt::format("PROPERTYSTORE/SEGMENTS/{}/{}", name, segment)));
  }
  for (const auto& [id, entry] : lineage.entries) {
    for (const std::string& segment :
         entry.state == LineageState::completed ? entry.from : entry.to) {
      table.ideal_state.partitions.erase(segment);
    }
  }
  return table;
}

Result<bool> ClusterPicture::is_served_by(const BrokerFacts& broker, const std::string& table,
                                          const std::string& tenant) const {
  CUVEE_ASSIGN(const InstanceConfig stored,
               records.read<InstanceConfig>(cluster, "CONFIGS/PARTICIPANT/" + broker.joins_as,
                                            InstanceConfig()));
  if (std::ranges::count(stored.tags.empty() ? broker.tags : stored.tags, broker_tag(tenant)) > 0) {
    return true;
  }
  CUVEE_ASSIGN(const ResourceState assigned,
               records.read<ResourceState>(cluster, "IDEALSTATES/brokerResource"));
  if (is_serving(assigned.state_of(table, broker.joins_as))) {
    return invalid("the broker is given a table of another tenant");
  }
  return false;
}

}  // namespace cuvee::sim::check
