#pragma once

#include <filesystem>
#include <map>

#include "tools/sweep/sweep.h"

namespace cuvee::sweep {

/// Where the report of a saved failure goes. FailureFiles picks names that leave it free.
[[nodiscard]] std::string page_beside(std::filesystem::path file);

/// Keeps each failure of a sweep in a scenario file of its own, in a folder made when it is needed.
class FailureFiles {
 public:
  explicit FailureFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Gives the path. A failure that is saved again replaces its own file, whole or not at all; any
  /// other file that is there stays.
  Result<std::string> save(const Failure& failure);

 private:
  std::filesystem::path folder_;
  std::map<std::uint64_t, std::filesystem::path> paths_;  ///< By seed.
};

}  // namespace cuvee::sweep
