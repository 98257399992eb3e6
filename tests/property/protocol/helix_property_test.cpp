#include <algorithm>
#include <array>

#include "broker/helix/instance.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "broker/helix/table_config.h"
#include "tests/support/property.h"

namespace cuvee {
namespace {

int helix_number(int low, int high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}
bool helix_flag() { return helix_number(0, 1) == 1; }

/// Never empty, and with what JSON must escape.
std::string helix_name() {
  constexpr std::array pieces = {"a", "B", "7", "_", " ", "\"", "\\", "\n", "{", "[", "é", "🍷"};
  std::string name;
  for (int count = helix_number(1, 4); count > 0; --count) {
    name += pieces.at(helix_number(0, pieces.size() - 1));
  }
  return name;
}

template <class Make>
auto helix_map(Make make) {
  NameMap<decltype(make())> map;
  for (int count = helix_number(0, 3); count > 0; --count) {
    map.emplace(helix_name(), make());
  }
  return map;
}

std::vector<std::string> helix_names() {
  std::vector<std::string> names(helix_number(0, 3));
  std::ranges::generate(names, helix_name);
  return names;
}

std::optional<std::int64_t> helix_count() {
  return helix_flag() ? std::optional(std::int64_t{helix_number(1, 1'000'000)} << 21)
                      : std::nullopt;
}

Replicas helix_replicas() {
  return helix_map([] { return static_cast<ReplicaState>(helix_number(0, 3)); });
}

Quota helix_quota() { return helix_flag() ? Quota{helix_number(1, 1000) / 7.0, "10M"} : Quota{}; }

template <class Model>
void assert_survives(const Model& model) {
  const Result<Model> back = decode_as<Model>(encode_record(model.to_record()));
  RC_ASSERT(back && *back == model);
}

TEST(HelixRoundTrip, OfRecords) {
  check_property([] {
    Record record{helix_name(), helix_map(helix_name),
                  helix_map([] { return helix_map(helix_name); }), helix_map(helix_names)};
    record.simple_fields["enableCompression"] = helix_flag() ? "true" : "false";
    const Result<Record> back = decode_record(encode_record(record));
    RC_ASSERT(back && *back == record);
  });
}

TEST(HelixRoundTrip, OfStatesAndInstances) {
  check_property([] {
    assert_survives(ResourceState{helix_name(), helix_map(helix_replicas), helix_flag(),
                                  helix_count(), helix_map(helix_name)});
    assert_survives(CurrentState{helix_name(), helix_name(), helix_replicas()});
    assert_survives(LiveInstance{helix_name(), helix_name(), helix_name()});
    const auto port = static_cast<std::uint16_t>(helix_number(1, 65535));
    assert_survives(InstanceConfig{helix_name(),
                                   {helix_name(), port},
                                   port,
                                   helix_flag(),
                                   helix_flag(),
                                   helix_flag(),
                                   helix_names(),
                                   Record{.simple_fields = helix_map(helix_name)}});
  });
}

TEST(HelixRoundTrip, OfConfigs) {
  check_property([] {
    const TableType type = helix_flag() ? TableType::offline : TableType::realtime;
    Json table = TableConfig::minimal_json(with_table_type(helix_name(), type), helix_number(1, 9),
                                           helix_name());
    table["quota"] = helix_quota().to_json();
    table["tenants"]["server"] = helix_name();
    table["tableIndexConfig"]["invertedIndexColumns"] = helix_names();
    table["isDimTable"] = helix_flag();
    assert_survives(*TableConfig::from_json(table));
    assert_survives(SchemaRecord{helix_name(), helix_name()});
    assert_survives(DatabaseConfig{helix_name(), helix_quota()});
    QueryConfig query;
    Json query_json;
    if (helix_flag()) {
      query.timeout_ms = helix_number(1, 9999);
      query_json["timeoutMs"] = *query.timeout_ms;
    }
    assert_survives(LogicalTableConfig{
        helix_name(), helix_map([] { return LogicalTableConfig::Member{helix_flag()}; }),
        helix_name(), helix_name(), helix_name(),
        LogicalTableConfig::TimeBoundary{"min", helix_names()}, helix_quota(), query, query_json});
  });
}

TEST(HelixRoundTrip, OfSegmentsAndLineage) {
  check_property([] {
    std::vector<ColumnPartitions> partitions;
    for (const auto& [column, function] : helix_map(helix_name)) {
      partitions.push_back({column,
                            std::vector<std::int64_t>(helix_number(0, 2), helix_number(0, 9)),
                            function, helix_number(1, 9), helix_flag() ? R"({"seed":"1"})" : ""});
    }
    assert_survives(SegmentMetadata{helix_name(), helix_count(), helix_count(), helix_count(),
                                    helix_count(), helix_count(), helix_count(), helix_count(),
                                    helix_count(), helix_name(), helix_name(), partitions});
    assert_survives(Lineage{helix_name(), helix_map([] {
                              return LineageEntry{helix_names(), helix_names(),
                                                  static_cast<LineageState>(helix_number(0, 2)),
                                                  helix_count().value_or(0)};
                            })});
  });
}

}  // namespace
}  // namespace cuvee
