#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/compute/functions/json_path.h"
#include "broker/wire/op.h"

namespace cuvee {

/// The condition of JSON_MATCH: AND and OR over comparisons of a quoted path with literals.
///
/// As in Pinot's JSON index, a document is flattened into records that each have one element of
/// each array, and it matches if one record meets the whole condition.
struct JsonCondition {
  /// AND, OR, IN, NOT IN, a comparison with one value, or a test for null.
  Op op = Op::none;
  JsonPath path = {};
  std::vector<std::string> values = {};
  bool is_numeric = false;  ///< Whether the bound of a range was written as a number.
  std::vector<JsonCondition> parts = {};

  /// Fails for syntax that is not supported, and the error names the place.
  [[nodiscard]] static Result<JsonCondition> parse(std::string_view text);
  /// Fails for a document that flattens into too many records.
  [[nodiscard]] Result<bool> matches(std::string_view document) const;
};

}  // namespace cuvee
