#include "sim/explore/scenarios/keyed_tables.h"

#include "sim/federation/declarations.h"

namespace cuvee::sim {

ColumnPool pool_of_keys() {
  ColumnPool pool{.field = {.name = "id", .type = Type::int32}, .is_key = true};
  for (int key = 0; key < 7; ++key) {
    pool.values.push_back(Value::int32(key));
  }
  return pool;
}

void draw_key_settings(TableSpec& table, Dice& dice) {
  Json& config = table.table_config;
  config["routing"]["instanceSelectorType"] = "strictReplicaGroup";
  config["tableIndexConfig"].erase("segmentPartitionConfig");
  if (dice.percent(80)) {
    const int count = dice.between(1, 4);
    config["tableIndexConfig"]["segmentPartitionConfig"]["columnPartitionMap"]["id"] = {
        {"functionName", dice.one_of({"Modulo", "Murmur"})}, {"numPartitions", count}};
  }
  if (dice.percent(20)) {
    config["dedupConfig"] = {{"dedupEnabled", true}};
    return;
  }
  config["upsertConfig"] = {{"mode", "FULL"}, {"comparisonColumns", Json::array({"amount"})}};
  if (table.schema.find("paid") != nullptr && dice.percent(50)) {
    config["upsertConfig"]["deleteRecordColumn"] = "paid";
  }
}

Batch keep_one_partition(Batch rows, const Schema& schema, const Json& config) {
  const Result<TableConfig> table = TableConfig::from_json(config);
  const auto partitions = table ? split_by_partition(*table, schema, rows) : table.error();
  if (partitions && *partitions) {
    for (const auto& [partition, own] : **partitions) {
      if (own.front() == 0) {
        return rows.take(own);
      }
    }
  }
  return rows;
}

}  // namespace cuvee::sim
