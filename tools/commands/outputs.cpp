#include "tools/commands/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "sim/federation/loading.h"
#include "sim/format/scenario_search.h"
#include "sim/scenario/draft_file.h"

namespace cuvee::tools {
namespace {

/// Whether the file is that scenario, or one that it includes or takes data from.
bool is_read_by(const std::string& path, const std::string& scenario) {
  bool is_read = false;
  const auto watch = [&](const sim::FileSource& read) {
    return [&, read](const std::string& named) {
      std::error_code missing;
      is_read |= std::filesystem::equivalent(path, named, missing);
      return read(named);
    };
  };
  const sim::ScenarioFiles files{watch(sim::read_scenario_text), watch(sim::read_data_file)};
  if (const Result<std::string> text = files.included(scenario)) {
    std::ignore = sim::read_scenario(*text, scenario, files);
  }
  return is_read;
}

Status check_output(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code missing;
  if (sim::is_scenario_file(path) ||
      (std::filesystem::is_regular_file(path, missing) &&
       std::ranges::any_of(inputs, std::bind_front(is_read_by, path)))) {
    return invalid(
        fmt::format("'{}' looks like a scenario or its data, and will not be written over", path));
  }
  // A pipe is not opened on trial, since its reader would take the close for the end of the output.
  if (!std::filesystem::is_fifo(path, missing)) {
    CUVEE_TRY(DraftFile::open(path));
  }
  return {};
}

}  // namespace

Status check_outputs(const std::vector<std::string>& paths,
                     const std::vector<std::string>& inputs) {
  std::set<std::filesystem::path> files;
  for (const std::string& path : paths) {
    if (path.empty()) {
      continue;
    }
    CUVEE_TRY(check_output(path, inputs));
    std::error_code ignored;
    if (!path.starts_with("/dev/") &&
        !files.insert(weakly_canonical(std::filesystem::absolute(path, ignored), ignored)).second) {
      return invalid(fmt::format("'{}' is given for two outputs", path));
    }
  }
  return {};
}

}  // namespace cuvee::tools
