#include "broker/compute/functions/json_path.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "broker/base/json_slices.h"
#include "broker/runtime/allowance.h"

namespace cuvee {

Result<JsonPath> parse_json_path(std::string_view text) {
  static const RE2 wildcard(R"(\.\*|\[\*\])");
  static const RE2 index(R"(\[(-?\d+)\])");
  static const RE2 dotted_key(R"(\.([^.\[\]()* ]+))");
  static const RE2 quoted_key(R"(\[['"]([^'"\\]*)['"]\])");
  constexpr std::size_t steps_max = 100;
  re2::StringPiece rest(text.data(), text.size());
  bool is_valid = text.starts_with('$');
  rest.remove_prefix(is_valid ? 1 : 0);
  JsonPath path;
  while (is_valid && !rest.empty()) {
    std::string key;
    std::int64_t number = 0;
    if (RE2::Consume(&rest, index, &number)) {
      path.push_back({.index = number});
    } else if (RE2::Consume(&rest, dotted_key, &key) || RE2::Consume(&rest, quoted_key, &key)) {
      path.push_back({.key = std::move(key)});
    } else {
      is_valid = RE2::Consume(&rest, wildcard);
      path.emplace_back();
    }
  }
  if (!is_valid || path.size() > steps_max) {
    return invalid(fmt::format(
        "the JSON path '{}' is not supported: it must be $ and then keys, indexes and wildcards",
        text));
  }
  return path;
}

std::vector<JsonLocation> json_children(const JsonLocation& parent) {
  spend_effort(parent.json.size());
  std::size_t path_bytes = 0;
  for (const JsonStep& step : parent.path) {
    path_bytes += sizeof(step) + (step.key ? step.key->size() : 0);
  }
  std::vector<JsonLocation> children;
  const bool is_object = parent.json.starts_with('{');
  std::string_view rest = is_object || parent.json.starts_with('[') ? json_inside(parent.json) : "";
  for (std::string_view item = take_json_value(rest); !item.empty(); item = take_json_value(rest)) {
    spend_effort(path_bytes);
    JsonPath path = parent.path;
    path.push_back(is_object ? JsonStep{.key = json_string_text(item)}
                             : JsonStep{.index = std::ssize(children)});
    children.push_back({std::move(path), is_object ? take_json_value(rest) : item});
  }
  return children;
}

std::vector<JsonLocation> find_in_json(std::string_view document, const JsonPath& path) {
  if (!check_json(document)) {
    return {};
  }
  std::vector<JsonLocation> found = {{{}, take_json_value(document)}};
  for (const JsonStep& step : path) {
    std::vector<JsonLocation> next;
    for (const JsonLocation& parent : found) {
      std::vector<JsonLocation> children = json_children(parent);
      JsonStep wanted = step;
      if (wanted.index && *wanted.index < 0) {
        *wanted.index += std::ssize(children);
      }
      for (JsonLocation& child : children) {
        if (wanted.is_wildcard() || child.path.back() == wanted) {
          next.push_back(std::move(child));
        }
      }
    }
    found = std::move(next);
  }
  return found;
}

std::string json_as_text(std::string_view json) {
  return json.starts_with('"') ? json_string_text(json) : minify_json(json);
}

}  // namespace cuvee
