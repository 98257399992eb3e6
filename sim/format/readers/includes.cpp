#include "sim/format/readers/includes.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/format/readers/fields.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t includes_max = 16;

/// Maps merge by key, and `over` wins.
void merge_yaml(Yaml& base, Yaml over) {
  if (base.kind == Yaml::Kind::map && over.kind == Yaml::Kind::null) {
    return;
  }
  if (base.kind != Yaml::Kind::map || over.kind != Yaml::Kind::map) {
    base = std::move(over);
    return;
  }
  for (std::size_t index = 0; index < over.keys.size(); ++index) {
    if (Yaml* value = base.find(over.keys[index].text)) {
      merge_yaml(*value, std::move(over.items[index]));
    } else {
      base.keys.push_back(std::move(over.keys[index]));
      base.items.push_back(std::move(over.items[index]));
    }
  }
}

/// Removes the included keys that `over` replaces under another name, as a table's `file` replaces
/// included `rows`.
void drop_replaced_keys(Yaml& base, const Yaml& over, std::span<const std::string_view> path) {
  constexpr std::pair<std::string_view, std::string_view> rivals[] = {
      {"rows", "file"}, {"file", "rows"}, {"columns", "schema"}, {"schema", "columns"}};
  for (std::size_t index = 0; index < over.keys.size(); ++index) {
    const std::string& key = over.keys[index].text;
    if (path.empty()) {
      const auto* rival = std::ranges::find(rivals, key, [](auto pair) { return pair.first; });
      base.erase(rival != std::end(rivals) ? rival->second : "");
    } else if (Yaml* inner = base.find(key);
               inner != nullptr && (path[0] == "*" || path[0] == key)) {
      drop_replaced_keys(*inner, over.items[index], path.subspan(1));
    }
  }
}

/// `chain` holds the files whose includes have led to this one.
Read<Yaml> load_chain(std::string_view text, const std::string& path, const ScenarioFiles& files,
                      std::vector<std::string> chain) {
  CUVEE_ASSIGN(Yaml root, parse_yaml(text, path, files.data));
  CUVEE_TRY(check_keys(
      root, "a scenario",
      {"version", "include", "seed", "start_time", "broker", "violates", "config", "defaults",
       "network", "clusters", "logical_tables", "faults", "steps", "$schema"}));
  if (const Yaml* version = root.find("version"); version != nullptr && version->text != "1") {
    return version->mistake("this cuvee reads only version 1 of the format");
  }
  const Yaml* include = root.find("include");
  if (include == nullptr) {
    return root;
  }
  CUVEE_TRY(as_text(*include));
  const std::string included = include->as_path();
  chain.push_back(path);
  if (std::ranges::any_of(chain, [&included](const std::string& file) {
        std::error_code missing;
        return std::filesystem::equivalent(file, included, missing);
      })) {
    return include->mistake(fmt::format("'{}' would include itself", included));
  }
  if (chain.size() > includes_max) {
    return include->mistake(fmt::format("includes are nested over {} deep", includes_max));
  }
  CUVEE_ASSIGN(const std::string content, located(*include, files.included(included)));
  CUVEE_ASSIGN(Yaml base, load_chain(content, included, files, std::move(chain)));
  base.erase("steps");
  constexpr std::string_view to_a_table[] = {"clusters", "*", "tables", "*"};
  drop_replaced_keys(base, root, to_a_table);
  merge_yaml(base, std::move(root));
  return base;
}

}  // namespace

Read<Yaml> load_with_includes(std::string_view text, const std::string& path,
                              const ScenarioFiles& files) {
  return load_chain(text, path, files, {});
}

}  // namespace cuvee::sim
