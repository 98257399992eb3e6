#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cuvee::fuzz {

using Inputs = std::vector<std::string>;

/// One of our parsers, with the code that first uses what it gives.
struct Fuzzer {
  std::string_view name;
  /// Made from the project's samples, so it is called from the source root.
  Inputs (*seeds)();
  /// Says whether the bytes were accepted. A finding is a crash, an assertion or a hang.
  bool (*feed)(std::string_view bytes);
};

[[nodiscard]] std::span<const Fuzzer> all_fuzzers();

/// The content of each file under the folder whose name ends so, in the order of their paths.
[[nodiscard]] Inputs files_under(const std::string& folder, std::string_view ending = {});

[[nodiscard]] Inputs sql_seeds();
bool feed_sql(std::string_view bytes);
[[nodiscard]] Inputs request_seeds();
bool feed_request(std::string_view bytes);
[[nodiscard]] Inputs data_table_seeds();
bool feed_data_table(std::string_view bytes);

[[nodiscard]] Inputs zookeeper_seeds();
bool feed_zookeeper(std::string_view bytes);
[[nodiscard]] Inputs helix_seeds();
bool feed_helix(std::string_view bytes);
[[nodiscard]] Inputs http_seeds();
bool feed_http(std::string_view bytes);

[[nodiscard]] Inputs scenario_seeds();
bool feed_scenario(std::string_view bytes);
[[nodiscard]] Inputs fault_seeds();
bool feed_fault(std::string_view bytes);
[[nodiscard]] Inputs row_seeds();
bool feed_rows(std::string_view bytes);
[[nodiscard]] Inputs properties_seeds();
bool feed_properties(std::string_view bytes);

}  // namespace cuvee::fuzz
