#include "fakes/ingestion/partitioning.h"

#include <fmt/core.h>

#include <cstdlib>

#include "broker/compute/java_text.h"
#include "broker/compute/murmur.h"
#include "broker/protocol/json_fields.h"
#include "broker/protocol/text.h"

namespace cuvee::fakes {
namespace {

/// Pinot's functions take a value as the text of what is stored.
Result<std::int64_t> partition_number(const std::string& function, const Value& value) {
  const std::string text = storage_of(value.type()) == Storage::integer
                               ? std::to_string(value.as_integer())
                               : to_string(value);
  if (function == "modulo") {
    CUVEE_ASSIGN(const Value number, parse_value(Type::int64, text));
    return number.as_integer();
  }
  if (function == "hashcode") {
    const auto hash = static_cast<std::int32_t>(java_hash_code(Value::string(text)));
    return hash == INT32_MIN ? 0 : std::abs(hash);
  }
  constexpr std::uint32_t kafka_seed = 0x9747b28c;
  return murmur_hash(text, kafka_seed ^ static_cast<std::uint32_t>(text.size()),
                     MurmurTail::standard) &
         INT32_MAX;
}

}  // namespace

Result<std::optional<Partitioning>> Partitioning::of(const TableConfig& config) {
  const Json& columns =
      JsonFields(config.json).at("tableIndexConfig.segmentPartitionConfig.columnPartitionMap");
  if (columns.empty()) {
    return std::nullopt;
  }
  JsonFields fields(columns.front());
  const std::string function = fields.text("functionName");
  const std::string name = to_lower(function);
  const std::int64_t count = fields.integer("numPartitions").value_or(0);
  if (!columns.is_object() || columns.size() > 1 || count < 1 || count > INT32_MAX ||
      !fields.at("functionConfig").empty() ||
      (name != "modulo" && name != "murmur" && name != "murmur2" && name != "hashcode")) {
    return invalid(
        fmt::format("'segmentPartitionConfig' of table {} is not honoured: it needs one column, "
                    "'numPartitions', Modulo, Murmur or HashCode, and no 'functionConfig'",
                    config.name));
  }
  return Partitioning{columns.begin().key(), function, count};
}

Result<std::map<std::int64_t, std::vector<RowIndex>>> Partitioning::split(const Schema& schema,
                                                                          const Batch& rows) const {
  const Field* field = schema.find(column);
  const std::optional<std::size_t> position = rows.find(column);
  if (field == nullptr || !position || is_array(field->type)) {
    return invalid(fmt::format("The partition column '{}' is no single-value column", column));
  }
  const Column& values = rows.columns[*position];
  const std::string name = to_lower(function);
  std::map<std::int64_t, std::vector<RowIndex>> partitions;
  for (RowIndex row = 0; row < values.size(); ++row) {
    const Value value = values.is_null(row) ? field->default_null_value() : values.value(row);
    CUVEE_ASSIGN(const std::int64_t number, partition_number(name, value));
    partitions[(number % count + count) % count].push_back(row);
  }
  return partitions;
}

}  // namespace cuvee::fakes
