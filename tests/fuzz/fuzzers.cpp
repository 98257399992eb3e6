#include "tests/fuzz/fuzzers.h"

#include <filesystem>
#include <set>

#include "broker/base/file.h"

namespace cuvee::fuzz {

std::span<const Fuzzer> all_fuzzers() {
  static constexpr Fuzzer fuzzers[] = {
      {"sql", sql_seeds, feed_sql},
      {"requests", request_seeds, feed_request},
      {"datatables", data_table_seeds, feed_data_table},
      {"zookeeper", zookeeper_seeds, feed_zookeeper},
      {"helix", helix_seeds, feed_helix},
      {"http", http_seeds, feed_http},
      {"scenarios", scenario_seeds, feed_scenario},
      {"faults", fault_seeds, feed_fault},
      {"rows", row_seeds, feed_rows},
      {"properties", properties_seeds, feed_properties},
  };
  return fuzzers;
}

Inputs files_under(const std::string& folder, std::string_view ending) {
  std::set<std::string> paths;
  std::error_code missing;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(ending)) {
      paths.insert(entry.path());
    }
  }
  Inputs contents;
  for (const std::string& path : paths) {
    contents.push_back(*read_whole_file(path, 16 << 20));
  }
  return contents;
}

}  // namespace cuvee::fuzz
