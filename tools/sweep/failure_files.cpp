#include "tools/sweep/failure_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/scenario/draft_file.h"

namespace cuvee::sweep {

std::string page_beside(std::filesystem::path file) { return file.replace_extension(".html"); }

Result<std::string> FailureFiles::save(const SweepFailure& failure) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  std::filesystem::path& path = paths_[failure.seed];
  for (int copy = 1; path.empty(); ++copy) {
    const auto free = folder_ / fmt::format("{}-{}{}.yaml", failure.defect.kind, failure.seed,
                                            copy > 1 ? fmt::format("-{}", copy) : "");
    const bool is_taken =
        std::filesystem::exists(free, error) || std::filesystem::exists(page_beside(free), error);
    path = is_taken ? "" : free;
  }
  std::string summary = failure.defect.summary;
  std::ranges::replace_if(summary, [](unsigned char byte) { return byte < ' '; }, ' ');

  CUVEE_TRY(write_whole_file(
      path, fmt::format("# {}: {}\n# Found by cuvee explore, on seed {}.\n{}", failure.defect.kind,
                        summary, failure.seed, failure.scenario)));
  return path.string();
}

}  // namespace cuvee::sweep
