#include "broker/leaf/rewrites.h"

#include "broker/base/json_fields.h"
#include "broker/bind/single_stage/columns.h"

namespace cuvee {

std::optional<Schema> with_timestamp_indexes(const Schema& schema,
                                             std::span<const TableConfig* const> configs) {
  std::optional<Schema> extended;
  for (const TableConfig* config : configs) {
    JsonFields sections(config->json);
    for (const Json& entry : sections.at("fieldConfigList")) {
      JsonFields fields(entry);
      const std::string column = fields.text("name");
      for (const std::string& granularity : fields.texts("timestampConfig.granularities")) {
        const std::string name = index_column_name(column, granularity);
        if (!extended) {
          extended = schema;
        }
        if (schema.find(column) != nullptr && extended->find(name) == nullptr) {
          extended->fields.push_back({.name = name, .type = Type::timestamp});
        }
      }
    }
  }
  return extended;
}

}  // namespace cuvee
