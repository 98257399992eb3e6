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

  /// Saves the failure, and gives its path. Saving a failure again replaces its own file
  /// atomically. No other file is overwritten.
  Result<std::string> save(const SweepFailure& failure);

 private:
  std::filesystem::path folder_;
  std::map<std::uint64_t, std::filesystem::path> paths_;  ///< By seed.
};

}  // namespace cuvee::sweep
