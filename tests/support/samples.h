#pragma once

#include <string>
#include <vector>

namespace cuvee {

/// The bytes of a file under tests/samples, such as "requests/star.bin". It must exist.
[[nodiscard]] std::string read_sample(const std::string& path);
/// The sorted names of the files in one of its folders.
[[nodiscard]] std::vector<std::string> sample_names(const std::string& folder);

}  // namespace cuvee
