#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "broker/catalog/snapshot.h"
#include "broker/zookeeper/zookeeper_mirror.h"

namespace cuvee {

[[nodiscard]] inline std::string describe_refusal(std::string_view path, ZkCode code) {
  return fmt::format("znode {} cannot be read: {}", path, to_string(code));
}

[[nodiscard]] inline std::string describe_corruption(std::string_view path, const Error& error) {
  return fmt::format("znode {} is broken: {}", path, error.message);
}

/// Describes the server's refusal to give the node. Empty if it has not refused.
[[nodiscard]] inline std::string refusal_of(std::string_view path, const ZkNode* node) {
  if (node == nullptr || node->failure == ZkCode::ok) {
    return {};
  }
  return describe_refusal(path, node->failure);
}

/// A decoded znode, with the reason why it cannot be read, if there is one.
template <class Model>
struct Loaded {
  /// Null if the znode is missing. If it is broken or refused, this keeps the last good value.
  std::shared_ptr<const Model> value;
  std::string problem;

  void load(std::string_view path, const ZkNode* node) {
    problem = refusal_of(path, node);
    if (node == nullptr) {
      value = nullptr;
    } else if (problem.empty()) {
      if (Result<Model> model = decode(node->data)) {
        value = std::make_shared<const Model>(*std::move(model));
      } else {
        problem = describe_corruption(path, model.error());
      }
    }
  }

  [[nodiscard]] bool exists() const { return value || !problem.empty(); }

 private:
  static Result<Model> decode(std::string_view bytes) {
    if constexpr (std::is_same_v<Model, Schema>) {
      CUVEE_ASSIGN(const SchemaRecord record, decode_as<SchemaRecord>(bytes));
      return parse_schema(record.json);
    } else if constexpr (std::is_same_v<Model, StringMap>) {
      CUVEE_ASSIGN(Record record, decode_record(bytes));
      return std::move(record.simple_fields);
    } else if constexpr (std::is_same_v<Model, SegmentStates>) {
      return SegmentStates::decode(bytes);
    } else {
      return decode_as<Model>(bytes);
    }
  }
};

}  // namespace cuvee
