#include "tests/support/samples.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "broker/base/assert.h"

namespace cuvee {

std::string read_sample(const std::string& path) {
  const std::ifstream file("tests/samples/" + path, std::ios::binary);
  CUVEE_ASSERT(file.is_open(), "the sample exists, and tests run from the source root");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::vector<std::string> sample_names(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("tests/samples/" + folder)) {
    names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace cuvee
