#pragma once

#include <yaml-cpp/emitter.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/json.h"
#include "broker/data/column.h"

namespace cuvee::sim {

/// Writes the entries of YAML maps. An entry whose text or collection is empty is left out.
class YamlOutput {
 public:
  YamlOutput();

  /// Begins a map. Without a key, the map is an element of a list.
  void begin_map(std::string_view key = {}, bool on_one_line = false);
  void end_map() { emitter_ << YAML::EndMap; }
  void begin_list(std::string_view key, bool on_one_line = false);
  void end_list() { emitter_ << YAML::EndSeq; }

  void text(std::string_view key, const std::string& value);
  void texts(std::string_view key, const std::vector<std::string>& values);
  void settings(std::string_view key, const std::map<std::string, std::string>& values);
  void json(std::string_view key, const Json& value);
  void rows(std::string_view key, const Batch& batch);
  /// Writes an element of a list.
  void element(const std::string& value);

  [[nodiscard]] std::string finish() const { return std::string(emitter_.c_str()) + "\n"; }

 private:
  void write_key(std::string_view key);
  void write_json(const Json& value);
  void write_cell(const Value& value);

  YAML::Emitter emitter_;
};

}  // namespace cuvee::sim
