#include "sim/format/scenario_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/base/json.h"
#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "sim/format/reader.h"

namespace cuvee::sim {
namespace {

/// Tells a scenario from the schemas, table configs and rows that are also JSON files.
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

/// Follows each symbolic link to a folder, unless that folder holds or lies in one that is searched
/// already.
class LinkFollower {
 public:
  explicit LinkFollower(const std::filesystem::path& root) { std::ignore = is_new(root); }

  bool may_enter(const std::filesystem::directory_entry& entry) {
    std::error_code ignored;
    return !entry.is_symlink(ignored) || !entry.is_directory(ignored) || is_new(entry.path());
  }

 private:
  bool is_new(const std::filesystem::path& folder) {
    std::error_code ignored;
    const std::string own = canonical(folder, ignored) / "";
    if (std::ranges::any_of(searched_, [&own](const std::string& other) {
          return own.starts_with(other) || other.starts_with(own);
        })) {
      return false;
    }
    searched_.push_back(own);
    return true;
  }

  std::vector<std::string> searched_;
};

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
    LinkFollower links(path);
    for (fs::recursive_directory_iterator
             entry(path, fs::directory_options::follow_directory_symlink, error),
         end;
         !error && entry != end; entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.') || !links.may_enter(*entry)) {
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
