#include "fakes/ingestion/partitioning.h"

#include <fmt/core.h>

#include "broker/base/json_fields.h"

namespace cuvee::fakes {

Result<std::optional<Partitioning>> Partitioning::of(const TableConfig& config) {
  const Json& columns =
      JsonFields(config.json).at("tableIndexConfig.segmentPartitionConfig.columnPartitionMap");
  if (columns.empty()) {
    return std::nullopt;
  }
  JsonFields fields(columns.front());
  const std::string name = fields.text("functionName");
  const std::optional<PartitionFunction> function =
      PartitionFunction::named(name, fields.integer("numPartitions").value_or(0));
  if (!columns.is_object() || columns.size() > 1 || !function ||
      !fields.at("functionConfig").empty()) {
    return invalid(
        fmt::format("'segmentPartitionConfig' of table {} is not honoured: it needs one column, "
                    "'numPartitions', Modulo, Murmur or HashCode, and no 'functionConfig'",
                    config.name));
  }
  return Partitioning{columns.begin().key(), name, *function};
}

Result<std::map<std::int64_t, std::vector<RowIndex>>> Partitioning::split(const Schema& schema,
                                                                          const Batch& rows) const {
  const Field* field = schema.find(column);
  const std::optional<std::size_t> position = rows.find(column);
  if (field == nullptr || !position || is_array(field->type)) {
    return invalid(fmt::format("The partition column '{}' is no single-value column", column));
  }
  const Column& values = rows.columns[*position];
  std::map<std::int64_t, std::vector<RowIndex>> partitions;
  for (RowIndex row = 0; row < values.size(); ++row) {
    const Value value = values.is_null(row) ? field->default_null_value() : values.value(row);
    CUVEE_ASSIGN(const std::int64_t number, function.partition_of(value));
    partitions[number].push_back(row);
  }
  return partitions;
}

}  // namespace cuvee::fakes
