#include "broker/base/json_fields.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include <algorithm>

namespace cuvee {

const Json& JsonFields::at(std::string_view path) {
  static const Json absent;
  const Json* value = &object_;
  for (std::size_t start = 0; start < path.size() && !value->is_null();) {
    if (!value->is_object()) {
      reject(path.substr(0, start == 0 ? 0 : start - 1), "an object");
      return absent;
    }
    const std::size_t end = std::min(path.find('.', start), path.size());
    const auto child = value->find(path.substr(start, end - start));
    value = child == value->end() ? &absent : &*child;
    start = end + 1;
  }
  return *value;
}

std::string JsonFields::text(std::string_view path, std::string_view when_empty) {
  const Json& value = at(path);
  std::string found;
  if (value.is_structured()) {
    reject(path, "a single value");
  } else if (!value.is_null()) {
    found = value.is_string() ? value.get<std::string>() : dump_json(value);
  }
  return found.empty() ? std::string(when_empty) : found;
}

bool JsonFields::flag(std::string_view path) {
  const std::string value = text(path, "false");
  const bool is_true = absl::EqualsIgnoreCase(value, "true");
  if (!is_true && !absl::EqualsIgnoreCase(value, "false")) {
    reject(path, "true or false");
  }
  return is_true;
}

std::optional<std::int64_t> JsonFields::integer(std::string_view path) {
  const std::string value = text(path);
  // Some programs write every number with a point.
  if (std::int64_t number = 0; absl::SimpleAtoi(absl::StripSuffix(value, ".0"), &number)) {
    return number;
  }
  if (!value.empty()) {
    reject(path, "an integer");
  }
  return std::nullopt;
}

std::vector<std::string> JsonFields::texts(std::string_view path) {
  const Json& list = at(path);
  if (list.is_array() && std::ranges::all_of(list, &Json::is_string)) {
    return list.get<std::vector<std::string>>();
  }
  if (!list.is_null()) {
    reject(path, "a list of strings");
  }
  return {};
}

void JsonFields::reject(std::string_view path, std::string_view wanted) {
  if (status_) {
    status_ = invalid(path.empty() ? fmt::format("expected {}", wanted)
                                   : fmt::format("'{}' must be {}", path, wanted));
  }
}

}  // namespace cuvee
