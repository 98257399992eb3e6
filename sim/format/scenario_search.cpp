#include "sim/format/scenario_search.h"

#include <fmt/core.h>

#include <set>

#include "broker/protocol/json.h"
#include "broker/protocol/text.h"
#include "broker/protocol/utf8.h"
#include "sim/format/reader.h"

namespace cuvee::sim {
namespace {

/// Schemas, table configs and rows are JSON files too.
bool is_scenario_json(std::string_view text) {
  const auto names = [text](std::string_view key) {
    return text.find(fmt::format("\"{}\"", key)) != std::string_view::npos;
  };
  if (!names("clusters") && !names("include")) {
    return false;
  }
  const Result<Json> json = parse_json(text);
  return json ? json->contains("clusters") || json->contains("include") : names("steps");
}

/// Whether it links to a folder on the way to it, and so would be walked without end.
bool leads_back(const std::filesystem::path& link) {
  std::error_code ignored;
  for (auto above = link.parent_path(); is_symlink(link, ignored) && above.has_relative_path();
       above = above.parent_path()) {
    if (equivalent(above, link, ignored)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_scenario_file(const std::filesystem::path& path) {
  const std::string extension = to_lower(path.extension().string());
  if (extension != ".json") {
    return extension == ".yaml" || extension == ".yml";
  }
  Result<std::string> text = read_scenario_text(path);
  return text && is_scenario_json(without_byte_order_mark(*text, *text));
}

Result<std::vector<std::string>> find_scenario_files(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    std::set<std::string> found;
    for (fs::recursive_directory_iterator
             entry(path, fs::directory_options::follow_directory_symlink, error),
         end;
         !error && entry != end; entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.') || leads_back(entry->path())) {
        entry.disable_recursion_pending();
      } else if (is_scenario_file(entry->path())) {
        found.insert(entry->path());
      }
    }
    if (error || found.empty()) {
      return invalid(
          fmt::format("{}: {}", path, error ? error.message() : "no scenario files here"));
    }
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

}  // namespace cuvee::sim
