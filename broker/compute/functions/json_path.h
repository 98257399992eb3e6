#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"

namespace cuvee {

/// One step of a path: a key or an index. A step that has neither is a wildcard.
struct JsonStep {
  std::optional<std::string> key = {};
  std::optional<std::int64_t> index = {};

  [[nodiscard]] bool is_wildcard() const { return !key && !index; }
  bool operator==(const JsonStep&) const = default;
};

using JsonPath = std::vector<JsonStep>;

/// Reads `$` followed by any of `.key`, `['key']`, `[1]`, `[-1]`, `.*` and `[*]`. The rest of the
/// JsonPath language is refused.
[[nodiscard]] Result<JsonPath> parse_json_path(std::string_view text);

/// A value in a document, as its text, and the keys and indexes that lead to it.
struct JsonLocation {
  JsonPath path;
  std::string_view json;
};

/// The members or elements of a valid value, in order. A scalar has none.
[[nodiscard]] std::vector<JsonLocation> json_children(const JsonLocation& parent);
/// The values at `path`. Text that is not JSON has nothing at any path.
[[nodiscard]] std::vector<JsonLocation> find_in_json(std::string_view document,
                                                     const JsonPath& path);
/// A valid value as text: a string without its quotes, and anything else as JSON.
[[nodiscard]] std::string json_as_text(std::string_view json);

}  // namespace cuvee
